rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data:
    recorder: aerial-vln
  duration:
    nanoseconds: 2894949574
  files:
  - duration:
      nanoseconds: 2894949574
    message_count: 104
    path: hil-20270104-193254-772a60_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1799091175885041062
  message_count: 104
  relative_file_paths:
  - hil-20270104-193254-772a60_0.mcap
  ros_distro: jazzy
  starting_time:
    nanoseconds_since_epoch: 1799091175885041062
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 5
    topic_metadata:
      name: /recorded/manifests
      offered_qos_profiles: ''
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 13
    topic_metadata:
      name: /diagnostics
      offered_qos_profiles: ''
      serialization_format: cdr
      type: diagnostic_msgs/msg/DiagnosticArray
      type_description_hash: 
        RIHS01_5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e
  - message_count: 5
    topic_metadata:
      name: /recorded/status
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Status
      type_description_hash: 
        RIHS01_59f9e3463fadf9a242f99007bef8debddf8f7a669f413fa4f2708443f908d2d6
  - message_count: 27
    topic_metadata:
      name: /recorded/steps
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Step
      type_description_hash: 
        RIHS01_89eb0c07ad9d6892cdbf3b8b9bcc46a363d79b7ed7b0f25b45604c89d7642e49
  - message_count: 9
    topic_metadata:
      name: /view/markers
      offered_qos_profiles: ''
      serialization_format: cdr
      type: visualization_msgs/msg/MarkerArray
      type_description_hash: 
        RIHS01_86cb8800b6fb05b5eff1abd7a56f62a5641d3ae9a1c29e78e67e704f1d067dcf
  - message_count: 1
    topic_metadata:
      name: /recorded/start
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Start
      type_description_hash: 
        RIHS01_1321c97c177999847edbff0e25d1e94e4c3e5e653b8d75d2f5ca7811926a0a48
  - message_count: 4
    topic_metadata:
      name: /recorded/state
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/State
      type_description_hash: 
        RIHS01_b89bc347fa870129d3bed1743ed2940b5c416cb98b78b5b27d59da10b64da6a3
  - message_count: 8
    topic_metadata:
      name: /tf
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tf2_msgs/msg/TFMessage
      type_description_hash: 
        RIHS01_e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087
  - message_count: 4
    topic_metadata:
      name: /view/odometry
      offered_qos_profiles: ''
      serialization_format: cdr
      type: nav_msgs/msg/Odometry
      type_description_hash: 
        RIHS01_3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0
  - message_count: 4
    topic_metadata:
      name: /view/path
      offered_qos_profiles: ''
      serialization_format: cdr
      type: nav_msgs/msg/Path
      type_description_hash: 
        RIHS01_1957a5bb3cee5da65c4e52e52b65a93df227efce4c20f8458b36e73066ca334b
  - message_count: 4
    topic_metadata:
      name: /recorded/frame
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Frame
      type_description_hash: 
        RIHS01_8c3902a349fa3e2b0bb56935ba2825a4c1d532ebc19cf06528aaefa269237eb2
  - message_count: 4
    topic_metadata:
      name: /view/camera_info
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/CameraInfo
      type_description_hash: 
        RIHS01_b3dfd68ff46c9d56c80fd3bd4ed22c7a4ddce8c8348f2f59c299e73118e7e275
  - message_count: 4
    topic_metadata:
      name: /view/image
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/Image
      type_description_hash: 
        RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
  - message_count: 4
    topic_metadata:
      name: /recorded/proposal
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Proposal
      type_description_hash: 
        RIHS01_1dbb52bdc8b4c4acae83f5bb5b5ea8a11627dad3589882b5d88af284978046a3
  - message_count: 3
    topic_metadata:
      name: /recorded/order
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Order
      type_description_hash: 
        RIHS01_d6eecbf6e4979048dd3335e454ecc0b11b01f6e999b347d56fd921dffa798660
  - message_count: 3
    topic_metadata:
      name: /recorded/progress
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Progress
      type_description_hash: 
        RIHS01_74215836a103828c305c9d3617297cda485a6aba152bdbc0a037bfad0f3edbd2
  - message_count: 1
    topic_metadata:
      name: /recorded/outcome
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Outcome
      type_description_hash: 
        RIHS01_fea2f983955c1f7d2a2167baaa92daa69f81d64ce1165d438f09b46fcc76030d
  - message_count: 1
    topic_metadata:
      name: /recorded/abort
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vln_msgs/msg/Abort
      type_description_hash: 
        RIHS01_e6f6fa0f90aec20c7f56474d99775f2700095275439538c82bd4753af5b4784d
  version: 8
