std_msgs/Header header
geometry_msgs/Point position
uint8 x_health
uint8 y_health
uint8 z_health
