"""A multirotor in AirSim that flies by velocity, with its lidar and depth."""

import math
from collections.abc import Sequence

import numpy as np

from vln_core.errors import VehicleError
from vln_core.frames import Point, rotation_of
from vln_core.messages import Motion
from vln_core.mission import Command, Engage, Hold, Land, Release, TakeOff, Velocity
from vln_core.safety_messages import Obstacles
from vln_core.vehicle import Ranging
from vln_vehicle import ranging
from vln_vehicle.airsim import wire
from vln_vehicle.airsim.vehicle import AirSimVehicle
from vln_vehicle.link import Link

COMMAND_LIFE = 0.35  # seconds; then AirSim hovers, so a dead node leaves no drone flying on
MANOEUVRE_LIFE = 600.0
INDEPENDENT_YAW = 0


class AirSimMultirotor(AirSimVehicle):
    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self._link, self._engaged, self._armed, self._moving = link, False, False, False

    def state(self, now: float) -> Motion:
        with self._reading("getMultirotorState"):
            reply = self.rpc.call("getMultirotorState", self._name)
            state = self.dialect.unpack("MultirotorState", reply)
            body, airborne = state["kinematics_estimated"], bool(state["landed_state"])
            pose = self._to_world(body["position"], body["orientation"])
            velocity = wire.vector_from_ned(body["linear_velocity"])
        collided, engaged = self._collided(), self._engaged
        return Motion(0, pose, velocity, collided, now, airborne=airborne, authority=engaged)

    def watch(self, now: float) -> float:
        return now  # each picture is made on request, and a request that hangs stops the pulse

    def scan(self, now: float, sensor: Ranging) -> Obstacles:
        """The lidar must be set to SensorLocalFrame."""
        if sensor == "depth":
            return ranging.from_depth(now, self.sense(depth=True)[1])
        with self._reading("getLidarData"):
            reply = self.rpc.call("getLidarData", self._link.lidar, self._name)
            data = self.dialect.unpack(self.dialect.lidar, reply)
            flat = np.array(data["point_cloud"], np.float32)
            points = flat[: len(flat) // 3 * 3].reshape(-1, 3) @ wire.FRD  # none is one zero
            rotation = wire.rotation_from_ned(data["pose"]["orientation"])
            position = np.add(wire.vector_from_ned(data["pose"]["position"]), self._spawn)
        if self.dialect is wire.COSYS:  # its sensor pose is relative to the vehicle
            body = self._pose()
            turn = rotation_of(body.yaw) @ wire.FRD @ wire.NED
            rotation, position = turn @ rotation, turn @ (position - self._spawn) + body.position
        return ranging.from_lidar(now, points, position, rotation, self._link)

    def send(self, command: Command) -> None:
        if isinstance(command, Engage | Release):
            self._engaged = isinstance(command, Engage)
        if isinstance(command, Velocity):
            turn = {"is_rate": True, "yaw_or_rate": -math.degrees(command.yaw_rate)}
            velocity, mode = (
                wire.vector_to_ned(command.velocity),
                self.dialect.pack("YawMode", turn),
            )
            self._move("moveByVelocity", *velocity.values(), COMMAND_LIFE, INDEPENDENT_YAW, mode)
        elif isinstance(command, TakeOff | Land):
            self._move("takeoff" if isinstance(command, TakeOff) else "land", MANOEUVRE_LIFE)
        elif isinstance(command, Hold | Release) and self._moving:
            self.rpc.call("hover", self._name, wait=False)
            self._moving = False

    def spawn(
        self, name: str, asset: str, position: Point, rotation: Sequence[float], scale: float
    ) -> None:
        """Put one of the scene's assets in it, in place of the last of that name."""
        turn = dict(zip(("w_val", "x_val", "y_val", "z_val"), rotation, strict=True))
        pose = self.dialect.pack(
            "Pose", {"position": wire.vector_to_ned(position), "orientation": turn}
        )
        size = self.dialect.pack("Vector", dict.fromkeys(("x_val", "y_val", "z_val"), scale))
        self.rpc.call("simDestroyObject", name)
        if not self.rpc.call("simSpawnObject", name, asset, pose, size, False, False):
            raise VehicleError(f"{self.rpc.peer} could not spawn {asset}")

    def _move(self, method: str, *arguments: object) -> None:
        if not self._armed:  # only now, so that neither connecting nor a refusal arms anything
            self.rpc.call("enableApiControl", True, self._name)
            self.rpc.call("armDisarm", True, self._name)
        self._armed = self._moving = True
        self.rpc.call(method, *arguments, self._name, wait=False)
