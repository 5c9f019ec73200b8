"""Imitations of the vehicles' ROS wrappers over the embedded simulator, quirks included."""
