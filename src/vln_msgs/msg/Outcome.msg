# How a mission ended, and what was flown.
uint64 mission
string ending  # stopped, lost, collision, step_limit, time_limit, cancelled, halted, refused or fault
string detail
int16[] actions
geometry_msgs/Point[] path
uint32 vetoes
float64 seconds  # of continuous flight
