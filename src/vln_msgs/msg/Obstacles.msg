uint64 mission
float64 stamp                   # on the monotonic clock
sensor_msgs/PointCloud2 points  # in the world frame
Sector[] sectors
