uint64 mission
uint32 number
Shot shot
