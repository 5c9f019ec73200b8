uint8 payload_index 1
uint8 rotation_mode
float32 pitch
float32 roll
float32 yaw
float32 time
