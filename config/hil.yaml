# The arguments of hil.launch.py, at their defaults. Copy this, and pass config:=FILE.

vehicle: sim           # sim, airsim, airsim_ros, dji, bench, or plugin:NAME
rehearsal: false       # true flies a stand-in for that vehicle, in the embedded simulator
checkpoint: auto       # a folder, hf:OWNER/NAME, plugin:NAME or nano; auto is nano, but only shadows an aircraft
device: auto           # auto, cpu or cuda
precision: auto        # auto, float32 or bfloat16; int8 or float8 after `vln verify`
namespace: ""
network: loopback      # subnet lets other computers find the graph
record: true
bags: runs             # the folder in which each launch makes its bag
rviz: false
compose: true          # with teleports, the loop's four nodes share a process; false gives each its own
# instruction: Fly to the red church.   # fly this mission, then exit

# The camera
resolution: 224x224    # the embedded one's
vehicle_name: ""       # as in AirSim's settings.json; empty for the default vehicle
camera: front_center

# The embedded simulator
town: 1000000          # seeds from 1000000 up were never trained on
scene: ""              # a folder from `vln scene import`, in the town's place
episode: 0             # start where this episode of the town or the scene does
grounded: false        # start on the ground beneath that
dialect: airsim        # the fork to imitate over RPC: airsim, colosseum or cosys

# Reaching the vehicle
timeout: 5             # seconds for each call, and to be heard at the start
host: 127.0.0.1        # airsim
port: 0                # 0 is any free port for sim, and 41451 for airsim
wrapper: ""            # the wrapper's namespace, if it is not the usual one
profile: upstream      # airsim_ros: upstream or cosys
gnss: rtk              # dji: rtk or fused
camera_fov: 0          # dji: degrees across the video; it must be given
video_delay: 0.25      # dji: seconds from the lens to the topic
lidar: lidar           # its name in AirSim, or its topic on an aircraft
lidar_fov: 60          # degrees, vertically
lidar_range: 20

# The supervisor. Beside each auto: on an aircraft, and in a simulator.
origin: ""             # LATITUDE,LONGITUDE,ALTITUDE of the ground; `vln doctor` shows it
fence: ""              # LATITUDE,LONGITUDE; ... or, in a simulator with no origin, EAST,NORTH; ...
fence_clear: auto      # false, true: whether it may move where nothing senses
speed: auto            # 2, 5 m/s
acceleration: auto     # 2 m/s², the simulator's own
radius: auto           # 0.75, 0.6 m
margin: auto           # 1, 0.4 m
tracking_error: auto   # 1.5, 8 m
position_error: auto   # 1.5, 8 m
min_battery: 0.3
ranging: auto          # what to stop by: DJI's distances, depth. Or lidar, or none.
floor: 2               # metres above the world's origin
ceiling: 120
max_steps: 100
longest_move: 10       # metres in one step
watchdog: 60           # seconds without a decision before the mission ends as a fault
