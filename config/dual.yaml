# The arguments of dual.launch.py, at their defaults. Copy this, and pass config:=FILE.

vehicle: sim           # sim, airsim, airsim_ros or dji
low_vehicle: auto      # if the two differ
high_vehicle: auto
rehearsal: false       # true flies stand-ins for those vehicles, in the embedded simulator
role: all              # or high, low or ground, each on its own computer
network: loopback      # subnet lets other computers find the graph
record: true
bags: runs             # the folder in which each launch makes its bag
rviz: false
device: auto           # auto, cpu or cuda
time_limit: auto       # seconds; auto is the time for 900 m
namespace: ""
# instruction: Find the red bus beside the blue dome, on a bearing of 60 degrees.

# The high drone
pilot: auto            # a folder, hf:OWNER/NAME, or nano; auto is nano, but only shadows an aircraft
high_altitude: 100     # metres above the world's origin
high_speed: auto       # 2 m/s on an aircraft, else 10
high_camera_fov: 0     # dji: if it is not camera_fov
cell: 1                # the map's resolution, in metres
frame_spacing: 30      # metres between the pictures that are mapped
elevation: auto        # lidar on an aircraft, else depth
plain_centroid: false  # true aims at the whole map's centroid, as the paper does

# The low drone
navigator: auto        # as pilot, or NavRL's .pt file
detector: auto         # nano in the towns, grounding-dino elsewhere
low_altitude: 6
threshold: 0.6         # the least score that counts as a detection
trust: 30              # metres from the last waypoint within which a detection counts
ground: 0              # the altitude of the ground that targets stand on

# The paper's ablations. The fourth, no pretraining, is a training recipe.
global_map: true
key_waypoints: true
collision_free: true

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
