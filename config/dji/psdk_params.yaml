# Copy these lines over the same ones in psdk_ros2's own psdk_params.yaml.
# Its default of 1 Hz would hide a pilot's takeover for a second.
/**:
    ros__parameters:
      mandatory_modules:
        gimbal: true
        liveview: true
      data_frequency:
        attitude: 50
        velocity: 50
        position: 50
        gps_fused_position: 10
        rtk_data: 5
        rc_channels_data: 50
        gimbal_data: 50
        flight_status: 50
        battery_level: 5
        control_information: 50
