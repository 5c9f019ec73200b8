# Any node's request to the supervisor to end the mission.
string mission
string ending  # as in Outcome
string detail
