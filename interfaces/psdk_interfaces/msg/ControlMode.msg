std_msgs/Header header
uint8 control_mode
uint8 device_mode
uint8 control_auth
