uint8 HOLD=0
uint8 MOVE_TO=1
uint8 kind
Pose pose  # for MOVE_TO
