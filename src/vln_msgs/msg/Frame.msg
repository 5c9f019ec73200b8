# The view from that step's confirmed pose, as rgb8 at the model's size.
uint64 mission
uint32 step
Pose pose
sensor_msgs/Image image
