# All that an agent is told. Every later message names its mission.
string mission
string instruction
