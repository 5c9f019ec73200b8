std_msgs/Header header
uint8 display_mode
