# A command that the supervisor has passed.
string mission
uint32 step
Command command
