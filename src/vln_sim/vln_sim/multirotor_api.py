"""AirSim's calls for flight by velocity, and for lidar."""

import math
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from vln_core.frames import rotation_of
from vln_core.mission import Hold, Land, TakeOff, Velocity
from vln_sim.airsim_api import AirSimApi, Call, local_pose
from vln_sim.clock import PausableClock
from vln_sim.multirotor import TAKE_OFF_HEIGHT, SimMultirotor
from vln_sim.server import Deferred
from vln_sim.vehicle import SimVehicle
from vln_vehicle.airsim import wire

LIDAR = "lidar"
LONGEST_MOVE = 3600.0  # seconds


class MultirotorApi(AirSimApi):
    physics = "FastPhysicsEngine"

    def __init__(
        self,
        vehicles: Sequence[SimVehicle],
        dialect: wire.Dialect,
        clock: PausableClock | None = None,
    ) -> None:
        super().__init__(vehicles, dialect)
        self._clock = clock or PausableClock()

    def calls(self) -> dict[str, Call]:
        self._moves: dict[SimMultirotor, Deferred] = {}
        return super().calls() | {
            "moveByVelocity": self._named(6, self._move),
            "takeoff": self._named(1, partial(self._manoeuvre, TakeOff())),
            "land": self._named(1, partial(self._manoeuvre, Land())),
            "hover": self._named(0, self._hover),
            "cancelLastTask": self._named(0, self._hover),
            "getLidarData": self._named(1, self._lidar),
            "simPause": (1, self._clock.pause),
            "simContinueForTime": (1, self._clock.step),
            "simSpawnObject": (6, self._spawn),
            "simDestroyObject": (1, lambda _: True),
        }

    def _spawn(self, name: str, asset: str, packed: Any, *_: Any) -> str:
        """A town cannot change, so this succeeds only for what already stands there."""
        pose = wire.from_ned(**self._dialect.unpack("Pose", packed))
        things = next(iter(self._vehicles.values())).scene.objects
        if not any(each.name == asset and pose.range(each.x, each.y) < 0.1 for each in things):
            raise ValueError(f"the embedded simulator spawns nothing, and has no {asset} there")
        return name

    def _move(self, drone: SimMultirotor, *arguments: Any) -> Deferred:
        *numbers, drivetrain, packed = arguments
        mode = self._dialect.unpack("YawMode", packed)
        north, east, down, seconds, turn = map(float, (*numbers, mode["yaw_or_rate"]))
        if not math.isfinite(north + east + down + turn) or not 0 <= seconds <= LONGEST_MOVE:
            raise ValueError("a velocity must be finite, and last at most an hour")
        if drivetrain or not mode["is_rate"]:
            raise ValueError("the embedded simulator takes only a yaw rate, with drivetrain 0")
        self._hover(drone)
        drone.send(Velocity((east, north, -down), -math.radians(turn)), seconds)
        self._moves[drone] = Deferred(seconds)
        return self._moves[drone]

    def _manoeuvre(self, command: TakeOff | Land, drone: SimMultirotor, timeout: float) -> Deferred:
        self._hover(drone)
        drone.send(command)
        metres = TAKE_OFF_HEIGHT if isinstance(command, TakeOff) else drone.pose.z
        self._moves[drone] = Deferred(min(metres + 1, timeout))  # both go at a metre a second
        return self._moves[drone]

    def _hover(self, drone: SimMultirotor) -> bool:
        if not self._controlled.get(drone):
            raise ValueError(f"'{drone.name}' moves only after enableApiControl")
        if move := self._moves.pop(drone, None):
            move.cancel()
        drone.send(Hold())
        return True

    def _lidar(self, drone: SimMultirotor, name: str) -> Any:
        if name not in ("", LIDAR):
            raise ValueError(f"no lidar is named '{name}'; there is '{LIDAR}'")
        points = drone.returns(drone.pose) @ rotation_of(drone.pose.yaw) @ wire.FRD
        relative = {"orientation": {"w_val": 1}}  # Cosys gives the sensor's pose on the vehicle
        data = {
            "time_stamp": time.time_ns(),
            "point_cloud": np.ravel(points).tolist(),
            "pose": relative if self._dialect is wire.COSYS else local_pose(drone),
            "segmentation": [],
            "groundtruth": [],
        }
        return self._dialect.pack(self._dialect.lidar, data)
