"""The AirSim calls that the embedded simulator answers. Names and argument counts are AirSim's."""

import io
import json
import math
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba import njit
from PIL import Image

from vln_core.frames import angles_of
from vln_core.mission import MoveTo
from vln_core.view import Pixels
from vln_sim.render import ray_lengths
from vln_sim.scene import Picture
from vln_sim.vehicle import SimVehicle
from vln_vehicle.airsim import wire

MOST_IMAGES = 16  # in one call
FARTHEST = 1e5
Call = tuple[int, Callable[..., Any]]  # its number of arguments, and what answers it


class AirSimApi:
    physics = "ExternalPhysicsEngine"

    def __init__(self, vehicles: Sequence[SimVehicle], dialect: wire.Dialect) -> None:
        self._vehicles, self._dialect = {each.name: each for each in vehicles}, dialect
        self._starts = [(each, each.pose) for each in vehicles]
        self._controlled: dict[SimVehicle, bool] = {}

    def calls(self) -> dict[str, Call]:
        named, external, controlled = self._named, self._dialect.external, self._controlled
        return {
            "ping": (0, lambda: True),
            "getServerVersion": (0, lambda: self._dialect.version),
            "getMinRequiredClientVersion": (0, lambda: self._dialect.version),
            "listVehicles": (0, lambda: list(self._vehicles)),
            "getSettingsString": (0, self._settings),
            "reset": (0, self._reset),
            "enableApiControl": named(1, lambda drone, on: controlled.update({drone: bool(on)})),
            "isApiControlEnabled": named(0, lambda drone: controlled.get(drone, False)),
            "armDisarm": named(1, lambda *_: True),
            "simGetVehiclePose": named(
                0, lambda drone: self._dialect.pack("Pose", local_pose(drone))
            ),
            "simSetVehiclePose": named(2, self._set_pose),
            "simGetCollisionInfo": named(0, self._collision),
            "getMultirotorState": named(0, self._state),
            "simGetCameraInfo": named(1, self._camera_info, external),
            "simGetImages": named(1, self._images, external),
        }

    def _named(self, count: int, answer: Callable[..., Any], external: bool = False) -> Call:
        """A call whose own arguments are followed by a vehicle's name, and perhaps `external`."""

        def call(*arguments: Any) -> Any:
            name = arguments[count] or min(self._vehicles)
            if name not in self._vehicles:
                raise ValueError(f"no vehicle is named '{name}', only {list(self._vehicles)}")
            self._vehicles[name].catch_up()
            return answer(self._vehicles[name], *arguments[:count])

        return count + 1 + external, call

    def _settings(self) -> str:
        vehicles = {
            name: dict(zip("XYZ", wire.vector_to_ned(each.origin).values(), strict=True))
            for name, each in self._vehicles.items()
        }
        mode = {"SimMode": "Multirotor", "PhysicsEngineName": self.physics}
        return json.dumps({"SettingsVersion": 1.2, **mode, "Vehicles": vehicles})

    def _reset(self) -> None:
        for drone, start in self._starts:
            drone.place(drone.scene, start)
        self._controlled.clear()

    def _set_pose(self, drone: SimVehicle, packed: Any, ignore_collision: bool) -> None:
        unpacked = self._dialect.unpack("Pose", packed)
        pose = wire.from_ned(**unpacked).shifted(*drone.origin)
        if not all(abs(value) < FARTHEST for value in pose):
            raise ValueError(f"a pose must be finite and within {FARTHEST:g} m")
        _, drone.tilt = angles_of(wire.rotation_from_ned(unpacked["orientation"]))
        if ignore_collision:
            drone.pose = pose
        else:
            drone.send(MoveTo(pose))

    def _collision(self, drone: SimVehicle) -> Any:
        collided = drone.state().collided
        position = local_pose(drone)["position"]
        info = {"has_collided": collided, "position": position, "impact_point": position}
        rest = {"time_stamp": time.time_ns(), "object_name": "town" * collided, "object_id": -1}
        return self._dialect.pack("CollisionInfo", info | rest)

    def _state(self, drone: SimVehicle) -> Any:
        velocity = {"linear_velocity": wire.vector_to_ned(drone.velocity)}
        state = {
            "collision": {"has_collided": False, "object_name": ""},  # AirSim never fills it here
            "kinematics_estimated": local_pose(drone) | velocity,
            "timestamp": time.time_ns(),
            "landed_state": int(not drone.landed),
            "rc_data": {"vendor_id": "", "is_initialized": False, "is_valid": False},
        }
        return self._dialect.pack("MultirotorState", state)

    def _camera_info(self, drone: SimVehicle, camera: str) -> Any:
        _check_camera(drone, camera)
        view = drone.view
        across = 1 / math.tan(math.radians(view.fov) / 2)
        down = across * view.width / view.height
        matrix = [[0, across, 0, 0], [0, 0, -down, 0], [0, 0, 0, 10], [-1, 0, 0, 0]]
        info = {
            "pose": local_pose(drone, drone.pitch),
            "fov": view.fov,
            "proj_mat": {"matrix": matrix},
        }
        return self._dialect.pack("CameraInfo", info)

    def _images(self, drone: SimVehicle, packed: list[Any]) -> list[Any]:
        if len(packed) > MOST_IMAGES:
            raise ValueError(f"ask for at most {MOST_IMAGES} images at once")
        requests = [self._dialect.unpack("ImageRequest", request) for request in packed]
        picture = drone.picture()
        return [self._image(drone, request, picture) for request in requests]

    def _image(self, drone: SimVehicle, request: wire.Struct, picture: Picture) -> Any:
        _check_camera(drone, request["camera_name"])
        kind, view = request["image_type"], drone.view
        data: wire.Struct = {"image_data_uint8": b"", "image_data_float": []}
        if kind in wire.FLOATS and request["pixels_as_float"]:
            depth = picture.depth * (ray_lengths(view) if kind == wire.DEPTH_PERSPECTIVE else 1)
            data["image_data_float"] = depth.ravel().tolist()
        elif kind in _PAINTERS and not request["pixels_as_float"]:
            rgb = _PAINTERS[kind](picture)
            data["image_data_uint8"] = _png(rgb) if request["compress"] else self._raw(rgb)
        else:
            raise ValueError(
                "ask for Scene, Segmentation or DepthVis as bytes, or for depth as floats"
            )
        camera = {f"camera_{name}": value for name, value in local_pose(drone, drone.pitch).items()}
        rest = {
            "width": view.width,
            "height": view.height,
            "time_stamp": time.time_ns(),
            "message": "",
        }
        return self._dialect.pack("ImageResponse", request | data | camera | rest)

    def _raw(self, rgb: Pixels) -> memoryview:
        return (_as_bgr(rgb.ravel()) if self._dialect.bgr else rgb.ravel()).data


@njit(cache=True)
def _as_bgr(rgb: Pixels) -> Pixels:
    bgr = np.empty_like(rgb)
    for k in range(len(rgb) // 3):
        bgr[3 * k], bgr[3 * k + 1], bgr[3 * k + 2] = rgb[3 * k + 2], rgb[3 * k + 1], rgb[3 * k]
    return bgr


def instance_colours(picture: Picture) -> Pixels:
    """Red + 256 × green is 1 + the instance, so that the sky is black."""
    numbers = picture.instances + 1
    return np.stack([numbers & 255, numbers >> 8 & 255, numbers >> 16], axis=-1).astype(np.uint8)


def _greys(picture: Picture) -> Pixels:
    shades = (255 * picture.depth / wire.DEPTH_VIS_RANGE).clip(0, 255).astype(np.uint8)
    return np.dstack([shades] * 3)


_PAINTERS: dict[int, Callable[[Picture], Pixels]] = {
    wire.SCENE: lambda picture: picture.rgb,
    wire.SEGMENTATION: instance_colours,
    wire.DEPTH_VIS: _greys,
}


def local_pose(drone: SimVehicle, pitch: float = 0) -> wire.Struct:
    """From its own spawn point, as AirSim gives every pose."""
    return wire.to_ned(drone.pose.shifted(*(-value for value in drone.origin)), drone.tilt + pitch)


def _check_camera(drone: SimVehicle, name: object) -> None:
    if name not in ("", "0", drone.camera):
        raise ValueError(f"no camera is named '{name}'; there is '{drone.camera}'")


def _png(rgb: Pixels) -> bytes:
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "PNG", compress_level=1)
    return file.getvalue()
