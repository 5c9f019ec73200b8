# The arguments of hil.launch.py, at their defaults. Copy this, and pass config:=FILE.

vehicle: sim          # sim starts the embedded simulator; airsim connects to host and port
checkpoint: nano      # a folder, hf:OWNER/NAME, or the shipped nano
device: auto          # auto, cpu or cuda
precision: auto       # auto, float32 or bfloat16
namespace: ""
# instruction: Fly to the red church.   # fly this mission, then exit

# The embedded simulator
town: 1000000         # seeds from 1000000 up were never trained on
episode: 0            # start where this episode of the town does
resolution: 224x224
dialect: airsim       # the fork to imitate: airsim, colosseum or cosys

# The connection
host: 127.0.0.1
port: 0               # 0 is any free port for sim, and 41451 for airsim
vehicle_name: ""      # as in AirSim's settings.json; empty for the default vehicle
camera: front_center
timeout: 5            # seconds for each call, and for a move or a frame to be confirmed

# The supervisor
max_steps: 100
floor: 2              # metres above the world's origin
ceiling: 120
longest_move: 10      # metres in one step
watchdog: 60          # seconds without progress before the mission ends as a fault
