<?xml version="1.0"?>
<package format="3">
  <name>vln_ros</name>
  <version>0.1.0</version>
  <description>The ROS 2 runner: nodes for components, launchers and the mission client.</description>
  <maintainer email="maintainers@aerial-vln.example">The aerial-vln maintainers</maintainer>
  <license>MIT</license>
  <exec_depend>action_msgs</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-msgpack</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <exec_depend>vln_core</exec_depend>
  <exec_depend>vln_msgs</exec_depend>
  <export><build_type>ament_python</build_type></export>
</package>
