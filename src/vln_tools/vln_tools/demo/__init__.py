"""`vln demo`: one mission in an embedded town, over real ROS 2 nodes."""
