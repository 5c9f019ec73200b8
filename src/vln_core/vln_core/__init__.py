"""The vocabulary that every package shares. Nothing here knows ROS or a simulator."""
