<?xml version="1.0"?>
<package format="3">
  <name>vln_tools</name>
  <version>0.1.0</version>
  <description>The vln command: demo, evaluation, training and benchmarks.</description>
  <maintainer email="maintainers@aerial-vln.example">The aerial-vln maintainers</maintainer>
  <license>MIT</license>
  <exec_depend>aeroduo</exec_depend>
  <exec_depend>aeroduo_high</exec_depend>
  <exec_depend>aeroduo_low</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>lightvln_node</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>vln_core</exec_depend>
  <exec_depend>vln_ros</exec_depend>
  <exec_depend>vln_sim</exec_depend>
  <exec_depend>vln_train</exec_depend>
  <exec_depend>vln_vehicle</exec_depend>
  <export><build_type>ament_python</build_type></export>
</package>
