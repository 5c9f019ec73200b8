# The arguments of dual.launch.py, at their defaults. Copy this, and pass config:=FILE.

vehicle: sim           # sim starts the embedded simulator; airsim connects to host and port
device: auto           # auto, cpu or cuda
time_limit: 180        # seconds
namespace: ""
# instruction: Find the red bus beside the blue dome, on a bearing of 60 degrees.

# The embedded simulator, and the connection
town: 1000000          # seeds from 1000000 up were never trained on
episode: 0             # start where this episode of the town does
dialect: airsim        # the fork to imitate: airsim, colosseum or cosys
host: 127.0.0.1
port: 0                # 0 is any free port for sim, and 41451 for airsim
timeout: 5             # seconds for each call

# The high drone
pilot: nano            # a folder, hf:OWNER/NAME, or the shipped nano
high_altitude: 100     # metres above the world's origin
high_speed: 10
cell: 1                # the map's resolution, in metres
frame_spacing: 30      # metres between the pictures that are mapped
elevation: depth       # depth or lidar
plain_centroid: false  # true aims at the whole map's centroid, as the paper does

# The low drone
navigator: nano        # a folder, hf:OWNER/NAME, nano, or NavRL's .pt file
detector: auto         # nano in the towns, grounding-dino elsewhere
low_altitude: 6
speed: 5
threshold: 0.6         # the least score that counts as a detection
trust: 30              # metres from the last waypoint within which a detection counts
ground: 0              # the altitude of the ground that targets stand on

# The paper's ablations. The fourth, no pretraining, is a training recipe.
global_map: true
key_waypoints: true
collision_free: true
