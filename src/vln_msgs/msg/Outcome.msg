# How a mission ended, and what was flown.
string mission
string ending  # stopped, collision, step_limit, cancelled, refused or fault
string detail
int16[] actions
geometry_msgs/Point[] path
uint32 vetoes
