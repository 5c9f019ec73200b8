# Where the navigator should fly, and which way it should face.
uint64 mission
geometry_msgs/Point position
float64 yaw
