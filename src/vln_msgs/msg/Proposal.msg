# The policy's decision, and the command that it asks the supervisor for.
uint64 mission
uint32 step
int16 action             # the dataset's own id; 0 stops
string name
float32[] probabilities  # in the action space's order
float32[] attention      # over the frame's patches, row by row
float32[] words          # over the instruction, split at white space: what the history selected
float32 arrival          # for a stop: the chance that this is the goal
Command command
float32 seconds          # spent in the model
