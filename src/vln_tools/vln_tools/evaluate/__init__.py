"""`vln eval`: a graph's own components fly each episode, without ROS."""
