<?xml version="1.0"?>
<package format="3">
  <name>aeroduo_low</name>
  <version>0.1.0</version>
  <description>AeroDuo's low drone: navigator, detector and searcher.</description>
  <maintainer email="maintainers@aerial-vln.example">The aerial-vln maintainers</maintainer>
  <license>MIT</license>
  <exec_depend>vln_core</exec_depend>
  <exec_depend>vln_ros</exec_depend>
  <export><build_type>ament_python</build_type></export>
</package>
