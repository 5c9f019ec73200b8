# For --scenes: where each scene's AirSim listens. A scene may have several, or none for now.
env_airsim_16: 127.0.0.1:41451
env_airsim_18: [127.0.0.1:41452, 192.0.2.7:41451]
# AerialVLN's scenes are numbers, and HaL-13k's are maps:
# 5: 127.0.0.1:41453
# ModularPark: 127.0.0.1:41454
