# On the link: the answer to the request of that number.
uint64 mission
uint32 number
geometry_msgs/Point32[<=32] waypoints
