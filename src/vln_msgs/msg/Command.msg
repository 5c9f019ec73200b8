uint8 HOLD=0
uint8 MOVE_TO=1
uint8 VELOCITY=2
uint8 kind
Pose pose                        # for MOVE_TO
geometry_msgs/Point velocity     # for VELOCITY, in the world frame
float64 yaw_rate
