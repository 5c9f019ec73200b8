rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data:
    recorder: aerial-vln
  duration:
    nanoseconds: 11254992067
  files:
  - duration:
      nanoseconds: 11254992067
    message_count: 3049
    path: dual-20270104-193259-9e8161_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1799091184550817117
  message_count: 3049
  relative_file_paths:
  - dual-20270104-193259-9e8161_0.mcap
  ros_distro: jazzy
  starting_time:
    nanoseconds_since_epoch: 1799091184550817117
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 14
    topic_metadata:
      name: /recorded/manifests
      offered_qos_profiles: ''
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 1726
    topic_metadata:
      name: /recorded/steps
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Step
      type_description_hash: 
        RIHS01_89eb0c07ad9d6892cdbf3b8b9bcc46a363d79b7ed7b0f25b45604c89d7642e49
  - message_count: 219
    topic_metadata:
      name: /diagnostics
      offered_qos_profiles: ''
      serialization_format: cdr
      type: diagnostic_msgs/msg/DiagnosticArray
      type_description_hash: 
        RIHS01_5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e
  - message_count: 80
    topic_metadata:
      name: /recorded/low/pulse
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Pulse
      type_description_hash: 
        RIHS01_92e2aa46a7c3f1937188d5ba959c0a3d909bc1a91bf7ff4edb45c5bbd24b39f3
  - message_count: 121
    topic_metadata:
      name: /recorded/low/setpoint
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Setpoint
      type_description_hash: 
        RIHS01_fb933d2e56fcc62fa420beb941582e49ffba05903cf07f484cbe6007a6ece9d2
  - message_count: 23
    topic_metadata:
      name: /recorded/low/status
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Status
      type_description_hash: 
        RIHS01_59f9e3463fadf9a242f99007bef8debddf8f7a669f413fa4f2708443f908d2d6
  - message_count: 33
    topic_metadata:
      name: /low/view/markers
      offered_qos_profiles: ''
      serialization_format: cdr
      type: visualization_msgs/msg/MarkerArray
      type_description_hash: 
        RIHS01_86cb8800b6fb05b5eff1abd7a56f62a5641d3ae9a1c29e78e67e704f1d067dcf
  - message_count: 76
    topic_metadata:
      name: /recorded/high/pulse
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Pulse
      type_description_hash: 
        RIHS01_92e2aa46a7c3f1937188d5ba959c0a3d909bc1a91bf7ff4edb45c5bbd24b39f3
  - message_count: 106
    topic_metadata:
      name: /recorded/high/setpoint
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Setpoint
      type_description_hash: 
        RIHS01_fb933d2e56fcc62fa420beb941582e49ffba05903cf07f484cbe6007a6ece9d2
  - message_count: 22
    topic_metadata:
      name: /recorded/high/status
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Status
      type_description_hash: 
        RIHS01_59f9e3463fadf9a242f99007bef8debddf8f7a669f413fa4f2708443f908d2d6
  - message_count: 24
    topic_metadata:
      name: /high/view/markers
      offered_qos_profiles: ''
      serialization_format: cdr
      type: visualization_msgs/msg/MarkerArray
      type_description_hash: 
        RIHS01_86cb8800b6fb05b5eff1abd7a56f62a5641d3ae9a1c29e78e67e704f1d067dcf
  - message_count: 69
    topic_metadata:
      name: /recorded/low/motion
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Motion
      type_description_hash: 
        RIHS01_177e85b928d51e8fed7ab6b89a7bb9af503ff1e6a6ce92e517d32560f32ae949
  - message_count: 142
    topic_metadata:
      name: /tf
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tf2_msgs/msg/TFMessage
      type_description_hash: 
        RIHS01_e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087
  - message_count: 68
    topic_metadata:
      name: /low/view/odometry
      offered_qos_profiles: ''
      serialization_format: cdr
      type: nav_msgs/msg/Odometry
      type_description_hash: 
        RIHS01_3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0
  - message_count: 7
    topic_metadata:
      name: /low/view/path
      offered_qos_profiles: ''
      serialization_format: cdr
      type: nav_msgs/msg/Path
      type_description_hash: 
        RIHS01_1957a5bb3cee5da65c4e52e52b65a93df227efce4c20f8458b36e73066ca334b
  - message_count: 69
    topic_metadata:
      name: /recorded/low/obstacles
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Obstacles
      type_description_hash: 
        RIHS01_36b1abce59a56f73b1e119095d1ac633345787e86749db5ed41b820ad14da93b
  - message_count: 66
    topic_metadata:
      name: /recorded/high/motion
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Motion
      type_description_hash: 
        RIHS01_177e85b928d51e8fed7ab6b89a7bb9af503ff1e6a6ce92e517d32560f32ae949
  - message_count: 65
    topic_metadata:
      name: /high/view/odometry
      offered_qos_profiles: ''
      serialization_format: cdr
      type: nav_msgs/msg/Odometry
      type_description_hash: 
        RIHS01_3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0
  - message_count: 7
    topic_metadata:
      name: /high/view/path
      offered_qos_profiles: ''
      serialization_format: cdr
      type: nav_msgs/msg/Path
      type_description_hash: 
        RIHS01_1957a5bb3cee5da65c4e52e52b65a93df227efce4c20f8458b36e73066ca334b
  - message_count: 1
    topic_metadata:
      name: /recorded/low/start
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Start
      type_description_hash: 
        RIHS01_1321c97c177999847edbff0e25d1e94e4c3e5e653b8d75d2f5ca7811926a0a48
  - message_count: 4
    topic_metadata:
      name: /recorded/link/request
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Request
      type_description_hash: 
        RIHS01_c011784b44289f500b846dfa1e3bf16b7f15ee3b7fc16118d57ad1d5505eb16c
  - message_count: 1
    topic_metadata:
      name: /recorded/high/start
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Start
      type_description_hash: 
        RIHS01_1321c97c177999847edbff0e25d1e94e4c3e5e653b8d75d2f5ca7811926a0a48
  - message_count: 6
    topic_metadata:
      name: /recorded/low/photo
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Photo
      type_description_hash: 
        RIHS01_02559795a9467b7f471ecd93209696889029f56323c734f14b027cd9e172fc45
  - message_count: 6
    topic_metadata:
      name: /low/view/camera_info
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/CameraInfo
      type_description_hash: 
        RIHS01_b3dfd68ff46c9d56c80fd3bd4ed22c7a4ddce8c8348f2f59c299e73118e7e275
  - message_count: 6
    topic_metadata:
      name: /low/view/image
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/Image
      type_description_hash: 
        RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
  - message_count: 21
    topic_metadata:
      name: /recorded/low/cloud
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Cloud
      type_description_hash: 
        RIHS01_3d0c496d974db78382cb48e79b97e3dfcf5fcafd61b49544cf95feecb9fc2142
  - message_count: 21
    topic_metadata:
      name: /low/view/cloud
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/PointCloud2
      type_description_hash: 
        RIHS01_9198cabf7da3796ae6fe19c4cb3bdd3525492988c70522628af5daa124bae2b5
  - message_count: 3
    topic_metadata:
      name: /recorded/high/photo
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Photo
      type_description_hash: 
        RIHS01_02559795a9467b7f471ecd93209696889029f56323c734f14b027cd9e172fc45
  - message_count: 3
    topic_metadata:
      name: /high/view/camera_info
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/CameraInfo
      type_description_hash: 
        RIHS01_b3dfd68ff46c9d56c80fd3bd4ed22c7a4ddce8c8348f2f59c299e73118e7e275
  - message_count: 3
    topic_metadata:
      name: /high/view/image
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/Image
      type_description_hash: 
        RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
  - message_count: 1
    topic_metadata:
      name: /recorded/high/map
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Map
      type_description_hash: 
        RIHS01_452c5b98ca264d0f7546341ceb2d4c027db09e4b1448d93b7b06082876678dc4
  - message_count: 1
    topic_metadata:
      name: /high/occupancy
      offered_qos_profiles: ''
      serialization_format: cdr
      type: nav_msgs/msg/OccupancyGrid
      type_description_hash: 
        RIHS01_8d348150c12913a31ee0ec170fbf25089e4745d17035792a1ba94d6f0bc0cfc7
  - message_count: 1
    topic_metadata:
      name: /recorded/high/forecast
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Forecast
      type_description_hash: 
        RIHS01_aa5bce524bf9b606166d1f3f10529dc58d89523e5b30bdd348b21f0a51972a0c
  - message_count: 1
    topic_metadata:
      name: /recorded/high/wish
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Wish
      type_description_hash: 
        RIHS01_561f2871339c62dfe71c128e39cb1557b5d32490a53d0c7e3a31cf0d19a6fac0
  - message_count: 1
    topic_metadata:
      name: /recorded/link/waypoints
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Waypoints
      type_description_hash: 
        RIHS01_652010fa544e7c28c18d7f832a07903abaf21f6e943aafaf4c07ebcf702027e1
  - message_count: 1
    topic_metadata:
      name: /high/plan
      offered_qos_profiles: ''
      serialization_format: cdr
      type: nav_msgs/msg/Path
      type_description_hash: 
        RIHS01_1957a5bb3cee5da65c4e52e52b65a93df227efce4c20f8458b36e73066ca334b
  - message_count: 8
    topic_metadata:
      name: /recorded/low/goal
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Goal
      type_description_hash: 
        RIHS01_b5525b1647749f0adbfe1e520ba44ef1c2c9eec8e978907bfdd8830e5e98757d
  - message_count: 15
    topic_metadata:
      name: /recorded/low/wish
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Wish
      type_description_hash: 
        RIHS01_561f2871339c62dfe71c128e39cb1557b5d32490a53d0c7e3a31cf0d19a6fac0
  - message_count: 1
    topic_metadata:
      name: /recorded/high/progress
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Progress
      type_description_hash: 
        RIHS01_74215836a103828c305c9d3617297cda485a6aba152bdbc0a037bfad0f3edbd2
  - message_count: 1
    topic_metadata:
      name: /recorded/low/progress
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Progress
      type_description_hash: 
        RIHS01_74215836a103828c305c9d3617297cda485a6aba152bdbc0a037bfad0f3edbd2
  - message_count: 1
    topic_metadata:
      name: /recorded/high/outcome
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Outcome
      type_description_hash: 
        RIHS01_fea2f983955c1f7d2a2167baaa92daa69f81d64ce1165d438f09b46fcc76030d
  - message_count: 2
    topic_metadata:
      name: /recorded/low/abort
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Abort
      type_description_hash: 
        RIHS01_e6f6fa0f90aec20c7f56474d99775f2700095275439538c82bd4753af5b4784d
  - message_count: 1
    topic_metadata:
      name: /recorded/low/outcome
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Outcome
      type_description_hash: 
        RIHS01_fea2f983955c1f7d2a2167baaa92daa69f81d64ce1165d438f09b46fcc76030d
  - message_count: 2
    topic_metadata:
      name: /recorded/high/abort
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Abort
      type_description_hash: 
        RIHS01_e6f6fa0f90aec20c7f56474d99775f2700095275439538c82bd4753af5b4784d
  version: 8
