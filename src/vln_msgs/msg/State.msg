# The vehicle's confirmed pose after `step` orders.
uint64 mission
uint32 step
Pose pose
bool collided
