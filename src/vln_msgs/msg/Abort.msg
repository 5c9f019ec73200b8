# Any node's request to the supervisor to end the mission.
uint64 mission
string ending  # as in Outcome
string detail
