<?xml version="1.0"?>
<package format="3">
  <name>aeroduo</name>
  <version>0.1.0</version>
  <description>AeroDuo: the two-drone search and its graph.</description>
  <maintainer email="maintainers@aerial-vln.example">The aerial-vln maintainers</maintainer>
  <license>MIT</license>
  <exec_depend>aeroduo_high</exec_depend>
  <exec_depend>aeroduo_low</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>vln_core</exec_depend>
  <exec_depend>vln_ros</exec_depend>
  <exec_depend>vln_vehicle</exec_depend>
  <export><build_type>ament_python</build_type></export>
</package>
