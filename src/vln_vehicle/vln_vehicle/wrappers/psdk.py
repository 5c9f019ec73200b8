"""psdk_ros2's names, types and numbers. The vehicle and its stand-in share them."""

SETPOINT = "flight_control_setpoint_ENUvelocity_yawrate"
VIDEO = "main_camera_stream"
# The type of each, and whether it is reliable.
TOPICS = {
    "attitude": ("geometry_msgs/msg/QuaternionStamped", True),
    "velocity_ground_fused": ("geometry_msgs/msg/Vector3Stamped", True),
    "position_fused": ("psdk_interfaces/msg/PositionFused", True),
    "gps_position_fused": ("sensor_msgs/msg/NavSatFix", True),
    "rtk_position": ("sensor_msgs/msg/NavSatFix", True),
    "rtk_position_info": ("std_msgs/msg/UInt8", True),
    "height_above_ground": ("std_msgs/msg/Float32", True),
    "battery": ("sensor_msgs/msg/BatteryState", True),
    "rc": ("sensor_msgs/msg/Joy", True),
    "rc_connection_status": ("psdk_interfaces/msg/RCConnectionStatus", True),
    "flight_status": ("psdk_interfaces/msg/FlightStatus", True),
    "display_mode": ("psdk_interfaces/msg/DisplayMode", True),
    "control_mode": ("psdk_interfaces/msg/ControlMode", True),
    "relative_obstacle_info": ("psdk_interfaces/msg/RelativeObstacleInfo", True),
    "gimbal_angles": ("geometry_msgs/msg/Vector3Stamped", True),
    "gimbal_rotation": ("psdk_interfaces/msg/GimbalRotation", True),
    VIDEO: ("sensor_msgs/msg/Image", False),
    SETPOINT: ("sensor_msgs/msg/Joy", True),
}
TRIGGER = "std_srvs/srv/Trigger"
OBTAIN, RELEASE, STREAMING = (
    "obtain_ctrl_authority",
    "release_ctrl_authority",
    "camera_setup_streaming",
)
SERVICES = {
    **dict.fromkeys([OBTAIN, RELEASE, "takeoff", "land"], TRIGGER),
    **dict.fromkeys(["cancel_landing", "start_confirm_landing"], TRIGGER),
    STREAMING: "psdk_interfaces/srv/CameraSetupStreaming",
}

STOPPED, GROUNDED, AIRBORNE = range(3)  # flight_status
RC, PSDK = 0, 4  # device_mode
GPS, AUTO_TAKEOFF, LANDING, SDK = 6, 11, 12, 17  # display_mode
TAKING_OFF = 10, AUTO_TAKEOFF, 41
OUR_MODES = GPS, LANDING, SDK, 33, *TAKING_OFF  # 33 is a confirmed landing's last metre
RTK_FIXED = 50
MAIN_PAYLOAD, ABSOLUTE = 1, 1  # payload_index, rotation_mode
CONFIRMATION_HEIGHT = 0.7  # a landing waits here until it is confirmed
