# Directions that a sensor covers, in radians on the world's axes, and how far it finds them free.
float64 yaw
float64 half_width
float64 lowest
float64 highest
float64 reach
