geometry_msgs/Twist twist
