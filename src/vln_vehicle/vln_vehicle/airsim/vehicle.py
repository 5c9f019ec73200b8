"""A vehicle in AirSim, Colosseum or Cosys-AirSim, moved by SetPose as in the LightVLN paper."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vln_core.errors import VehicleError
from vln_core.frames import Pose, wrap
from vln_core.messages import Motion
from vln_core.mission import Command, MoveTo
from vln_core.view import Shot
from vln_vehicle.airsim import wire
from vln_vehicle.airsim.rpc import Connection
from vln_vehicle.link import Link

FRAME_ATTEMPTS = 5  # AirSim now and then returns an empty picture
FIRST_COSYS_VERSION = 3
_POSE, _CONTACT = "simGetVehiclePose", "simGetCollisionInfo"
_ASK = object()  # in place of a reply that has come already


class AirSimVehicle:
    def __init__(self, link: Link) -> None:
        self.rpc = Connection(link.host, link.port, link.timeout, link.patience)
        self._name, self._camera = link.vehicle_name, link.camera
        self.dialect = self._detect()
        self.rpc.peer += f" ({self.dialect.name} dialect)"
        self._external = [False] * self.dialect.external
        with self._reading("getSettingsString"):
            self._spawn = self._find_spawn(self.rpc.call("getSettingsString"))
        with self._reading("simGetCameraInfo"):
            reply = self.rpc.call("simGetCameraInfo", self._camera, self._name, *self._external)
            camera = self.dialect.unpack("CameraInfo", reply)
            self._fov = float(camera["fov"])
            self._mount = _relative(self._pose(), self._to_world(**camera["pose"]))

    def state(self, now: float) -> Motion:
        pose, contact = self.rpc.together((_POSE, self._name), (_CONTACT, self._name))
        return Motion(0, self._pose(pose), (0.0, 0.0, 0.0), self._collided(contact), now)

    def sense(self, depth: bool = False) -> tuple[Pose, Shot]:
        (image, reply), *rest = self._images(wire.SCENE, *[wire.DEPTH_PLANAR] * depth)
        camera = self._to_world(reply["camera_position"], reply["camera_orientation"])
        rotation = wire.rotation_from_ned(reply["camera_orientation"])
        shot = Shot(image, camera.position, rotation, self._fov, rest[0][0] if depth else None)
        return _carrier(camera, self._mount), shot

    def send(self, command: Command) -> None:
        # To hold, nothing is sent: between teleports the vehicle stays where it is.
        if isinstance(command, MoveTo):
            self.put(command.pose, swept=True, wait=False)  # the next state confirms it

    def put(self, pose: Pose, pitch: float = 0.0, swept: bool = False, wait: bool = True) -> None:
        """A swept move is stopped by walls."""
        local = pose.shifted(*(-value for value in self._spawn))
        packed = self.dialect.pack("Pose", wire.to_ned(local, pitch))
        self.rpc.call("simSetVehiclePose", packed, not swept, self._name, wait=wait)

    def lift_world(self, metres: float) -> None:
        """Count altitudes from that much lower, for a scene whose ground is not at its origin."""
        self._spawn = *self._spawn[:2], self._spawn[2] + metres

    def close(self) -> None:
        self.rpc.close()

    def _collided(self, reply: Any = _ASK) -> bool:
        with self._reading(_CONTACT):  # reading clears it, so only one node may
            reply = self.rpc.call(_CONTACT, self._name) if reply is _ASK else reply
            return bool(self.dialect.unpack("CollisionInfo", reply)["has_collided"])

    def _images(self, *kinds: int) -> list[tuple[NDArray[Any], wire.Struct]]:
        """The scene as RGB, or depth as floats, each with the reply that it came in."""
        wanted = [{"image_type": kind, "pixels_as_float": kind in wire.FLOATS} for kind in kinds]
        shared = {"camera_name": self._camera, "compress": False}
        requests = [self.dialect.pack("ImageRequest", shared | each) for each in wanted]
        for _ in range(FRAME_ATTEMPTS):
            with self._reading("simGetImages"):
                packed = self.rpc.call("simGetImages", requests, self._name, *self._external)
                replies = [self.dialect.unpack("ImageResponse", each) for each in packed]
                images = [(p, reply) for reply in replies if (p := self._pixels(reply)) is not None]
                if len(images) == len(kinds):
                    return images
        raise VehicleError(f"{self.rpc.peer} sent {FRAME_ATTEMPTS} empty or partial pictures")

    def _pixels(self, reply: wire.Struct) -> NDArray[Any] | None:
        floats, shape = reply["pixels_as_float"], (reply["height"], reply["width"])
        data = reply["image_data_float" if floats else "image_data_uint8"]
        if not len(data) == math.prod(shape) * (1 if floats else 3) > 0:
            return None
        if floats:
            return np.array(data, np.float32).reshape(shape)
        pixels = np.frombuffer(data, np.uint8).reshape(*shape, 3)
        return pixels[..., ::-1] if self.dialect.bgr else pixels

    def _detect(self) -> wire.Dialect:
        try:
            with self._reading("getServerVersion"):
                version = int(self.rpc.call("getServerVersion"))
        except VehicleError as error:
            self.close()
            raise VehicleError(f"{error}; it does not seem to be AirSim") from None
        if version >= FIRST_COSYS_VERSION:
            return wire.COSYS
        arrays = isinstance(self.rpc.call("simGetVehiclePose", self._name), list)
        return wire.COLOSSEUM if arrays else wire.AIRSIM

    def _find_spawn(self, settings: str) -> tuple[float, float, float]:
        """AirSim measures each vehicle from its own spawn point; we use the world's origin."""
        vehicles = json.loads(settings.lstrip("\ufeff") or "{}").get("Vehicles", {})
        # AirSim keeps vehicles in a sorted map, and the first is the default.
        spawn = vehicles.get(self._name or min(vehicles, default=""), {})
        return float(spawn.get("Y", 0)), float(spawn.get("X", 0)), -float(spawn.get("Z", 0))

    def _pose(self, reply: Any = _ASK) -> Pose:
        with self._reading(_POSE):
            reply = self.rpc.call(_POSE, self._name) if reply is _ASK else reply
            return self._to_world(**self.dialect.unpack("Pose", reply))

    def _to_world(self, position: wire.Struct, orientation: wire.Struct) -> Pose:
        return wire.from_ned(position, orientation).shifted(*self._spawn)

    @contextmanager
    def _reading(self, method: str) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError):
            raise VehicleError(f"{self.rpc.peer} gave a malformed reply to {method}") from None


def _relative(body: Pose, camera: Pose) -> Pose:
    """The camera's pose in the body frame."""
    reach, bearing = body.range(camera.x, camera.y), body.bearing(camera.x, camera.y)
    forward, left = reach * math.cos(bearing), reach * math.sin(bearing)
    return Pose(forward, left, camera.z - body.z, wrap(camera.yaw - body.yaw))


def _carrier(camera: Pose, mount: Pose) -> Pose:
    """The body's pose, from its camera's."""
    yaw = wrap(camera.yaw - mount.yaw)
    cos, sin = math.cos(yaw), math.sin(yaw)
    x, y = camera.x - cos * mount.x + sin * mount.y, camera.y - sin * mount.x - cos * mount.y
    return Pose(x, y, camera.z - mount.z, yaw)
