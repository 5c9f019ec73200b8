<?xml version="1.0"?>
<package format="3">
  <name>vln_sim</name>
  <version>0.1.0</version>
  <description>The embedded simulator: towns, imported sites, sensors, routes, experts and an AirSim RPC server.</description>
  <maintainer email="maintainers@aerial-vln.example">The aerial-vln maintainers</maintainer>
  <license>MIT</license>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>vln_core</exec_depend>
  <exec_depend>vln_ros</exec_depend>
  <exec_depend>vln_vehicle</exec_depend>
  <export><build_type>ament_python</build_type></export>
</package>
