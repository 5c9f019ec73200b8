"""A camera in AirSim that is put wherever a dataset says, level or tilted."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vln_core.errors import InputError
from vln_core.frames import Matrix, Pose, rotation_of
from vln_vehicle.airsim import wire
from vln_vehicle.airsim.vehicle import AirSimVehicle
from vln_vehicle.link import Link
from vln_vehicle.polling import attempts

FOV = 90.0
# Well under the smallest action, and enough for a multirotor that has begun to fall.
METRES, RADIANS = 0.5, math.radians(3)


class Studio(AirSimVehicle):
    def __init__(self, link: Link, aspect: float = 0.0) -> None:
        super().__init__(link)
        self._timeout = link.timeout
        [(image, reply)] = self._images(wire.SCENE)
        rows, columns = image.shape[:2]
        if abs(self._fov - FOV) > 1 or (aspect and abs(columns / rows / aspect - 1) > 0.02):
            self.close()
            if not aspect:
                raise InputError(f"{self.rpc.peer}: set {link.camera}'s FOV_Degrees to {FOV:g}")
            raise InputError(
                f"{self.rpc.peer}: {link.camera} gives {columns}x{rows} at {self._fov:g}°, and the "
                f"dataset's has an aspect of {aspect:.3g} at {FOV:g}°; use its settings.json"
            )
        with self._reading("simGetVehiclePose"):
            body = self.dialect.unpack("Pose", self.rpc.call("simGetVehiclePose", self._name))
            place, turn = self._placed(body["position"], body["orientation"])
            self._arm = turn.T @ (self._camera_of(reply)[0] - place)

    def move(self, pose: Pose, pitch: float) -> bool:
        """Whether it touched anything on the way. It arrives either way."""
        self.put(pose, pitch, swept=True)
        for _ in attempts(self._timeout, "pose was confirmed", pose):
            if self._collided():
                return True
            if self._pose().near(pose, METRES, RADIANS):
                break
        return False

    def look(self, pose: Pose, pitch: float, *depth: int) -> list[NDArray[Any]]:
        """The picture from there, and those kinds of depth image."""
        turn = rotation_of(pose.yaw, pitch)
        for _ in attempts(self._timeout, "picture was taken", pose):
            self.put(pose, pitch)
            images = self._images(wire.SCENE, *depth)
            place, facing = self._camera_of(images[0][1])
            there = math.dist(place, self.camera_at(pose, pitch)) <= METRES
            if there and abs(facing - turn).max() <= RADIANS:
                break
        self._collided()  # what it touches while it stands there is not the next move's
        return [image for image, _ in images]

    def camera_at(self, pose: Pose, pitch: float) -> Matrix:
        return pose.position + rotation_of(pose.yaw, pitch) @ self._arm

    def _camera_of(self, reply: wire.Struct) -> tuple[Matrix, Matrix]:
        return self._placed(reply["camera_position"], reply["camera_orientation"])

    def _placed(self, position: wire.Struct, orientation: wire.Struct) -> tuple[Matrix, Matrix]:
        place = np.add(wire.vector_from_ned(position), self._spawn)
        return place, wire.rotation_from_ned(orientation)
