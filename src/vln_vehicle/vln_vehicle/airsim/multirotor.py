"""A multirotor in AirSim that flies by velocity, with its lidar and depth."""

import math

import numpy as np

from vln_core.frames import Floats, Point, Pose, rotation_of
from vln_core.mission import Command, Hold, Velocity
from vln_core.view import Shot
from vln_vehicle.airsim import wire
from vln_vehicle.airsim.vehicle import AirSimVehicle

COMMAND_LIFE = 0.5  # seconds; then AirSim hovers, so a dead node leaves no drone flying on
LIDAR = "lidar"
INDEPENDENT_YAW = 0


class AirSimMultirotor(AirSimVehicle):
    _in_control = False

    def motion(self) -> tuple[Pose, Point, bool]:
        with self._reading("getMultirotorState"):
            reply = self._rpc.call("getMultirotorState", self._name)
            state = self.dialect.unpack("MultirotorState", reply)["kinematics_estimated"]
            pose = self._to_world(state["position"], state["orientation"])
            return pose, wire.vector_from_ned(state["linear_velocity"]), self._collided()

    def shoot(self, depth: bool) -> Shot:
        (image, reply), *rest = self._images(wire.SCENE, *[wire.DEPTH_PLANAR] * depth)
        position = self._to_world(reply["camera_position"], reply["camera_orientation"]).position
        rotation = wire.rotation_from_ned(reply["camera_orientation"])
        return Shot(image, position, rotation, self.fov, rest[0][0] if depth else None)

    def scan(self) -> Floats:
        """The lidar must be set to SensorLocalFrame."""
        with self._reading("getLidarData"):
            reply = self._rpc.call("getLidarData", LIDAR, self._name)
            data = self.dialect.unpack(self.dialect.lidar, reply)
            flat = np.array(data["point_cloud"], np.float32)
            points = flat[: len(flat) // 3 * 3].reshape(-1, 3)  # an empty cloud is one zero
            points = points[points.any(axis=1)] @ wire.FRD  # Cosys gives misses as zeros
            rotation = wire.rotation_from_ned(data["pose"]["orientation"])
            position = np.add(wire.vector_from_ned(data["pose"]["position"]), self._spawn)
        if self.dialect is wire.COSYS:  # its sensor pose is relative to the vehicle
            body = self._pose()
            turn = rotation_of(body.yaw) @ wire.FRD @ wire.NED
            rotation, position = turn @ rotation, turn @ (position - self._spawn) + body.position
        return (points @ rotation.T + position).astype(np.float32)

    def send(self, command: Command) -> None:
        if isinstance(command, Velocity):
            if not self._in_control:  # only now, so that connecting arms nothing
                self._rpc.call("enableApiControl", True, self._name)
                self._rpc.call("armDisarm", True, self._name)
                self._in_control = True
            turn = {"is_rate": True, "yaw_or_rate": -math.degrees(command.yaw_rate)}
            self._rpc.call(
                "moveByVelocity", *wire.vector_to_ned(command.velocity).values(), COMMAND_LIFE,
                INDEPENDENT_YAW, self.dialect.pack("YawMode", turn), self._name, wait=False,
            )  # fmt: skip
        elif isinstance(command, Hold) and self._in_control:
            self._rpc.call("hover", self._name, wait=False)
        else:
            super().send(command)
