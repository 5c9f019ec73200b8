# All that an agent is told. Every later message names its mission.
uint64 mission
string instruction
