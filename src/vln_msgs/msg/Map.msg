uint64 mission
uint32 number
Raster orthophoto           # rgb8; black where unseen
Raster elevation            # 32FC1; NaN where unseen
geometry_msgs/Point[] path  # the high drone's start, then where each frame in the map was taken
