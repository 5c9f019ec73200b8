# On the link: the low drone says where it is and which plan it wants.
uint64 mission
uint32 number
uint32 held      # the number of the newest plan that it has
uint32 searches  # plans whose end it has reached and searched in vain
geometry_msgs/Point position
