# A command for a moving vehicle, which the supervisor has yet to pass.
uint64 mission
uint32 number
Command command
