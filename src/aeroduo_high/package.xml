<?xml version="1.0"?>
<package format="3">
  <name>aeroduo_high</name>
  <version>0.1.0</version>
  <description>AeroDuo's high drone: mapper, Pilot-LLM and planner.</description>
  <maintainer email="maintainers@aerial-vln.example">The aerial-vln maintainers</maintainer>
  <license>MIT</license>
  <exec_depend>vln_core</exec_depend>
  <exec_depend>vln_ros</exec_depend>
  <export><build_type>ament_python</build_type></export>
</package>
