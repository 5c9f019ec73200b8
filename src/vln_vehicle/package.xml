<?xml version="1.0"?>
<package format="3">
  <name>vln_vehicle</name>
  <version>0.1.0</version>
  <description>The vehicle boundary, the camera and the safety supervisor.</description>
  <maintainer email="maintainers@aerial-vln.example">The aerial-vln maintainers</maintainer>
  <license>MIT</license>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-msgpack</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>vln_core</exec_depend>
  <exec_depend>vln_ros</exec_depend>
  <export><build_type>ament_python</build_type></export>
</package>
