# A picture, with all that is needed to place its pixels in the world.
sensor_msgs/Image image  # rgb8
geometry_msgs/Point position
float64[9] rotation      # row by row, from the camera's forward, left and up to the world
float64 fov              # horizontal, in degrees
sensor_msgs/Image depth  # 32FC1 along the optical axis, or empty
