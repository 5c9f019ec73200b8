<?xml version="1.0"?>
<package format="3">
  <name>vln_train</name>
  <version>0.1.0</version>
  <description>Training: the loop, and each model's data, losses and stages.</description>
  <maintainer email="maintainers@aerial-vln.example">The aerial-vln maintainers</maintainer>
  <license>MIT</license>
  <exec_depend>aeroduo_high</exec_depend>
  <exec_depend>aeroduo_low</exec_depend>
  <exec_depend>lightvln_node</exec_depend>
  <exec_depend>vln_core</exec_depend>
  <exec_depend>vln_sim</exec_depend>
  <export><build_type>ament_python</build_type></export>
</package>
