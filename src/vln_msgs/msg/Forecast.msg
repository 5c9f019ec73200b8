# Where the low drone should look, according to the map of that number.
uint64 mission
uint32 number
Raster probability
