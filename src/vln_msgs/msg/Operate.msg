# An operator's word to every supervisor in the graph.
uint64 mission      # unused
string verb         # stop, resume, land or enable
uint64 number       # the answer repeats it; for enable, it is the goal's permit
string instruction  # for enable: the one mission that may fly
bool take_off       # for enable
