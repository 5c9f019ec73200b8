# One decision, as the supervisor saw it.
uint64 mission
uint32 step
Pose pose
string action
float32 confidence
string veto      # why the action was not allowed, if it was not
float32 seconds  # spent in the model
