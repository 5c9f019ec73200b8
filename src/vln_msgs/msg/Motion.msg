# A moving vehicle's state.
uint64 mission
Pose pose
geometry_msgs/Point velocity  # in the world frame
bool collided                 # at any time in this mission
