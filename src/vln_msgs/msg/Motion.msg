# A vehicle's state.
uint64 mission
Pose pose
geometry_msgs/Point velocity  # in the world frame
bool collided                 # at any time in this mission
float64 stamp                 # when its oldest source was last good, on the monotonic clock
string source                 # that source
bool airborne
bool authority                # it takes our commands
float64 battery               # from 0 to 1
string takeover               # why the pilot has it or wants it, if so
string trouble                # why it is unfit to fly, if so
float64 time                  # when the vehicle node read it
