# All that an agent is told. Every later message names its mission.
uint64 mission
string instruction
uint64 permit  # the number of the Operate message that enabled it, or 0
