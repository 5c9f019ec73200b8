<?xml version="1.0"?>
<package format="3">
  <name>lightvln_node</name>
  <version>0.1.0</version>
  <description>LightVLN: the model, its policy node and the hardware-in-the-loop graph.</description>
  <maintainer email="maintainers@aerial-vln.example">The aerial-vln maintainers</maintainer>
  <license>MIT</license>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>vln_core</exec_depend>
  <exec_depend>vln_ros</exec_depend>
  <exec_depend>vln_vehicle</exec_depend>
  <export><build_type>ament_python</build_type></export>
</package>
