# The vehicle's confirmed pose after `step` orders.
string mission
uint32 step
Pose pose
bool collided
