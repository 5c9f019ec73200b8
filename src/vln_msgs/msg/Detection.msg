# The best match in one frame, and where on the ground it stands.
uint64 mission
uint32 number
float64 score
float64[] box  # left, top, right and bottom, as shares of the picture
geometry_msgs/Point position
