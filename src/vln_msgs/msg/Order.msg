# A teleport that the supervisor has passed.
uint64 mission
uint32 step
Command command
