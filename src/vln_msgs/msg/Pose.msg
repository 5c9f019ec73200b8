# A level pose in the world: ENU metres, and radians anticlockwise from east.
float64 x
float64 y
float64 z
float64 yaw
