"""Run by test_server.py in a process of its own, with the official client on its path."""

import io
import json
import sys

import airsim
import numpy as np
from PIL import Image

client = airsim.MultirotorClient("127.0.0.1", int(sys.argv[1]), timeout_value=20)
client.confirmConnection()
client.enableApiControl(True)
client.armDisarm(True)
seen = {"control": client.isApiControlEnabled(), "vehicles": client.listVehicles()}

client.simSetVehiclePose(
    airsim.Pose(airsim.Vector3r(0, 5, -10), airsim.to_quaternion(0, 0, 0)), True
)
kinds = airsim.ImageType
raw, png, depth, mask = client.simGetImages(
    [
        airsim.ImageRequest("front_center", kinds.Scene, False, False),
        airsim.ImageRequest(0, kinds.Scene),
        airsim.ImageRequest("0", kinds.DepthPlanar, True),
        airsim.ImageRequest("0", kinds.Segmentation, False, False),
    ]
)
centre, shape = (raw.height // 2, raw.width // 2), (raw.height, raw.width, 3)
seen["raw"] = np.frombuffer(raw.image_data_uint8, np.uint8).reshape(shape)[centre].tolist()
seen["png"] = np.array(Image.open(io.BytesIO(png.image_data_uint8)))[centre].tolist()
seen["mask"] = np.frombuffer(mask.image_data_uint8, np.uint8).reshape(shape)[centre].tolist()
seen["depth"] = float(airsim.get_pfm_array(depth)[centre])
seen["fov"] = client.simGetCameraInfo("front_center").fov

client.simSetVehiclePose(airsim.Pose(airsim.Vector3r(30, 5, -10)), False)
seen["collided"] = [client.simGetCollisionInfo().has_collided for _ in range(2)]
seen["north"] = client.getMultirotorState().kinematics_estimated.position.x_val
client.reset()
seen["reset"] = client.simGetVehiclePose().position.to_numpy_array().tolist()
print(json.dumps(seen))
