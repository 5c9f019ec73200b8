<?xml version="1.0" encoding="UTF-8"?>
<!-- As no_shared_memory_loopback.xml, for network:=subnet. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>network</transport_id>
      <type>UDPv4</type>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="no_shared_memory" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>  <!-- `vln stop` must wait for the next announcement -->
          <leaseAnnouncement><sec>0</sec><nanosec>200000000</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
      <userTransports><transport_id>network</transport_id></userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
