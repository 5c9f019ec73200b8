# A node, or the video, was alive this many seconds ago.
uint64 mission
string source
float64 age
