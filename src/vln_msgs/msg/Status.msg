# The supervisor's state, and its answer to the operator's last word.
uint64 mission
string mode  # idle, enabled, shadow, engaging, taking_off, flying, holding, landing or latched
string reason
uint64 answered
string refusal
