<?xml version="1.0" encoding="UTF-8"?>
<!-- For every node that has no other profile. With Fast DDS 2.14, a node that starts later finds this
     one only at its next announcement. By default those are 3 s apart after half a second. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="quick_discovery" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <initialAnnouncements>
            <count>12</count>
            <period><sec>0</sec><nanosec>300000000</nanosec></period>
          </initialAnnouncements>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
