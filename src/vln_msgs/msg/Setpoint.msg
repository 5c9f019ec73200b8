# What the supervisor wants of a flying vehicle now. It is also the supervisor's heartbeat.
uint64 mission
Command command
float64 stamp  # on the monotonic clock
