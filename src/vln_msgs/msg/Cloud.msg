uint64 mission
sensor_msgs/PointCloud2 points  # x, y and z in the world frame
