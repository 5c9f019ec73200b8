"""As official_client.py, for the two drones that fly by velocity."""

import json
import sys

import airsim

client = airsim.MultirotorClient("127.0.0.1", int(sys.argv[1]), timeout_value=20)
client.enableApiControl(True, "low")
finished = client.moveByVelocityAsync(2, 0, 0, 1.5, vehicle_name="low").get()
client.hoverAsync("low").get()
lidar = client.getLidarData("lidar", "low")
request = airsim.ImageRequest("bottom_center", airsim.ImageType.DepthPlanar, True)
[depth] = client.simGetImages([request], "high")
seen = {
    "finished": finished,
    "north": client.getMultirotorState("low").kinematics_estimated.position.x_val,
    "high": client.simGetVehiclePose("high").position.get_length(),
    "ground": max(lidar.point_cloud[2::3]),
    "depth": max(depth.image_data_float),
    "pitch": airsim.to_eularian_angles(depth.camera_orientation)[0],
}
print(json.dumps(seen))
