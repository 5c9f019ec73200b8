uint8 HOLD=0
uint8 MOVE_TO=1
uint8 VELOCITY=2
uint8 TAKE_OFF=3
uint8 LAND=4
uint8 ENGAGE=5   # ask for control authority
uint8 RELEASE=6  # brake, and give it back
uint8 kind
Pose pose                        # for MOVE_TO
geometry_msgs/Point velocity     # for VELOCITY, in the world frame
float64 yaw_rate
