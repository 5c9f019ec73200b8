# Rows go north and columns east, from the south-west corner at (x, y).
sensor_msgs/Image values
float64 x
float64 y
float64 cell
