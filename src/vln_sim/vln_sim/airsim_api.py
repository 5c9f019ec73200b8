"""The AirSim calls that the embedded simulator answers. Names and argument counts are AirSim's."""

import io
import json
import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image

from vln_core.mission import MoveTo
from vln_core.view import Pixels
from vln_sim.render import Picture, ray_lengths
from vln_sim.vehicle import SimVehicle
from vln_vehicle.airsim import wire

VEHICLE = "drone"
CAMERAS = ("", "0", "front_center")
MOST_IMAGES = 16  # in one call
FARTHEST = 1e5
FLYING = 1


class AirSimApi:
    def __init__(self, vehicle: SimVehicle, dialect: wire.Dialect) -> None:
        self.vehicle, self._dialect = vehicle, dialect
        self._start = vehicle.pose
        self._flags = {"control": False, "paused": False}

    def calls(self) -> dict[str, tuple[int, Callable[..., Any]]]:
        """Each call's number of arguments, and what answers it."""
        flags, external = self._flags, self._dialect.external
        general: dict[str, tuple[int, Callable[..., Any]]] = {
            "ping": (0, lambda: True),
            "getServerVersion": (0, lambda: self._dialect.version),
            "getMinRequiredClientVersion": (0, lambda: self._dialect.version),
            "listVehicles": (0, lambda: [VEHICLE]),
            "getSettingsString": (0, self._settings),
            "reset": (0, self._reset),
            "simPause": (1, lambda paused: flags.update(paused=bool(paused))),
            "simIsPaused": (0, lambda: flags["paused"]),
        }
        return general | {
            "enableApiControl": _named(1, lambda enabled: flags.update(control=bool(enabled))),
            "isApiControlEnabled": _named(0, lambda: flags["control"]),
            "armDisarm": _named(1, lambda _: True),
            "simGetVehiclePose": _named(0, lambda: self._dialect.pack("Pose", self._pose())),
            "simSetVehiclePose": _named(2, self._set_pose),
            "simGetCollisionInfo": _named(0, self._collision),
            "getMultirotorState": _named(0, self._state),
            "simGetCameraInfo": _named(1, self._camera_info, external),
            "simGetImages": _named(1, self._images, external),
        }

    def _settings(self) -> str:
        vehicles = {VEHICLE: {"VehicleType": "SimpleFlight", "X": 0, "Y": 0, "Z": 0}}
        physics = {"SimMode": "Multirotor", "PhysicsEngineName": "ExternalPhysicsEngine"}
        return json.dumps({"SettingsVersion": 1.2, **physics, "Vehicles": vehicles})

    def _reset(self) -> None:
        self.vehicle.place(self.vehicle.scene, self._start)
        self._flags["control"] = False

    def _pose(self) -> wire.Struct:
        return wire.to_ned(self.vehicle.pose)

    def _set_pose(self, packed: Any, ignore_collision: bool) -> None:
        pose = wire.from_ned(**self._dialect.unpack("Pose", packed))
        if not all(abs(value) < FARTHEST for value in pose):
            raise ValueError(f"a pose must be finite and within {FARTHEST:g} m")
        if ignore_collision:
            self.vehicle.pose = pose
        else:
            self.vehicle.send(MoveTo(pose))

    def _collision(self) -> Any:
        _, collided = self.vehicle.state()
        position = self._pose()["position"]
        info = {"has_collided": collided, "position": position, "impact_point": position}
        rest = {"time_stamp": time.time_ns(), "object_name": "town" * collided, "object_id": -1}
        return self._dialect.pack("CollisionInfo", info | rest)

    def _state(self) -> Any:
        state = {
            "collision": {"has_collided": False, "object_name": ""},  # AirSim never fills it here
            "kinematics_estimated": self._pose(),
            "timestamp": time.time_ns(),
            "landed_state": FLYING,
            "rc_data": {"vendor_id": "", "is_initialized": False, "is_valid": False},
        }
        return self._dialect.pack("MultirotorState", state)

    def _camera_info(self, camera: str) -> Any:
        _check_camera(camera)
        view = self.vehicle.view
        across = 1 / math.tan(math.radians(view.fov) / 2)
        down = across * view.width / view.height
        matrix = [[0, across, 0, 0], [0, 0, -down, 0], [0, 0, 0, 10], [-1, 0, 0, 0]]
        info = {"pose": self._pose(), "fov": view.fov, "proj_mat": {"matrix": matrix}}
        return self._dialect.pack("CameraInfo", info)

    def _images(self, packed: list[Any]) -> list[Any]:
        if len(packed) > MOST_IMAGES:
            raise ValueError(f"ask for at most {MOST_IMAGES} images at once")
        requests = [self._dialect.unpack("ImageRequest", request) for request in packed]
        picture = self.vehicle.picture()
        return [self._image(request, picture) for request in requests]

    def _image(self, request: wire.Struct, picture: Picture) -> Any:
        _check_camera(request["camera_name"])
        kind, view = request["image_type"], self.vehicle.view
        data: wire.Struct = {"image_data_uint8": b"", "image_data_float": []}
        if kind in (wire.DEPTH_PLANAR, wire.DEPTH_PERSPECTIVE) and request["pixels_as_float"]:
            depth = picture.depth * (ray_lengths(view) if kind == wire.DEPTH_PERSPECTIVE else 1)
            data["image_data_float"] = depth.ravel().tolist()
        elif kind in (wire.SCENE, wire.SEGMENTATION) and not request["pixels_as_float"]:
            rgb = picture.rgb if kind == wire.SCENE else instance_colours(picture)
            data["image_data_uint8"] = _png(rgb) if request["compress"] else self._raw(rgb)
        else:
            raise ValueError("ask for Scene or Segmentation as bytes, or for depth as floats")
        camera = {f"camera_{name}": value for name, value in self._pose().items()}
        rest = {
            "width": view.width,
            "height": view.height,
            "time_stamp": time.time_ns(),
            "message": "",
        }
        return self._dialect.pack("ImageResponse", request | data | camera | rest)

    def _raw(self, rgb: Pixels) -> bytes:
        return Image.fromarray(rgb).tobytes("raw", "BGR") if self._dialect.bgr else rgb.tobytes()


def instance_colours(picture: Picture) -> Pixels:
    """Red + 256 × green is 1 + the instance, so that the sky is black."""
    numbers = picture.instances + 1
    return np.stack([numbers & 255, numbers >> 8 & 255, numbers >> 16], axis=-1).astype(np.uint8)


def _named(
    count: int, answer: Callable[..., Any], external: bool = False
) -> tuple[int, Callable[..., Any]]:
    """A call whose own arguments are followed by a vehicle's name, and perhaps by `external`."""

    def call(*arguments: Any) -> Any:
        if arguments[count] not in ("", VEHICLE):
            raise ValueError(f"no vehicle is named '{arguments[count]}'; there is '{VEHICLE}'")
        return answer(*arguments[:count])

    return count + 1 + external, call


def _check_camera(name: object) -> None:
    if name not in CAMERAS:
        raise ValueError(f"no camera is named '{name}'; there is '{CAMERAS[-1]}'")


def _png(rgb: Pixels) -> bytes:
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "PNG", compress_level=1)
    return file.getvalue()
