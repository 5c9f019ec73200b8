"""Vehicles that are reached through their own ROS 2 wrappers."""
