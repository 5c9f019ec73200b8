"""The ROS 2 runner: nodes for components, topics, launchers and the mission client."""
