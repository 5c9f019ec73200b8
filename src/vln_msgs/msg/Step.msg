# In bags only: one step of one node. A message is named by its topic and its time in the bag.
string node
uint64 number     # consecutive, so that a missing step shows
float64 time      # what the node was told the time was
float32 seconds   # how long it took
string consumed   # empty for a timer's tick
uint64 consumed_at
string[] produced
uint64[] produced_at
