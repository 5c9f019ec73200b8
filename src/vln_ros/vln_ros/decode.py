"""ROS messages to core ones, with no ROS: they may come from rclpy or from a bag."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vln_core.actions import STOP, Action
from vln_core.frames import Point, Pose
from vln_core.messages import Message, Proposal
from vln_core.mission import Command, Ending, Engage, Hold, Land, MoveTo, Release, TakeOff, Velocity
from vln_core.policy import Decision
from vln_core.rasters import Raster
from vln_core.safety_messages import Mode, Sector
from vln_core.search_messages import Occupancy, Plan
from vln_core.view import Shot

COMMANDS = Hold, MoveTo, Velocity, TakeOff, Land, Engage, Release  # in the order of their kinds
RASTERS, IMAGES = ("orthophoto", "elevation", "probability"), ("image", "depth", "values")


def from_ros(kind: type[Message], message: Any) -> Any:
    if kind is Proposal:
        action = Action(message.name, message.action)  # the command holds its motion
        scores = {name: getattr(message, name).tolist() for name in Decision._fields[1:-1]}
        decision = Decision(action, **scores, arrival=message.arrival)
        command = None if action.id == STOP.id else _command(message.command)
        return Proposal(message.mission, message.step, decision, command, message.seconds)
    if kind is Plan:
        return Plan(0, [_point(each.pose.position) for each in message.poses])
    if kind is Occupancy:
        info = message.info
        values = np.asarray(message.data, np.int8).reshape(info.height, info.width)
        return Occupancy(0, Raster(values, *_point(info.origin.position)[:2], info.resolution))
    return kind(**_fields(message, (field.name for field in dataclasses.fields(kind))))


def _fields(message: Any, names: Iterable[str]) -> dict[str, Any]:
    values = {name: getattr(message, name) for name in names}
    return {
        name: _TABLE[name](value) if name in _TABLE else value for name, value in values.items()
    }


def _tuple(kind: Any) -> Callable[[Any], Any]:
    return lambda message: kind(**_fields(message, kind._fields))


def _point(point: Any) -> Point:
    return point.x, point.y, point.z


def _pose(pose: Any) -> Pose:
    return Pose(pose.x, pose.y, pose.z, pose.yaw)


def _command(command: Any) -> Command:
    kind: Any = COMMANDS[command.kind]
    if kind is Velocity:
        return Velocity(_point(command.velocity), command.yaw_rate)
    return MoveTo(_pose(command.pose)) if kind is MoveTo else kind()


def _image(image: Any) -> NDArray[Any] | None:
    if image.encoding == "rgb8":
        return np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
    return np.frombuffer(image.data, np.float32).reshape(image.height, -1) if image.height else None


_TABLE: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(IMAGES, _image),
    **dict.fromkeys(RASTERS, _tuple(Raster)),
    **dict.fromkeys(["position", "velocity"], _point),
    **dict.fromkeys(["path", "waypoints"], lambda path: list(map(_point, path))),
    **dict.fromkeys(["actions", "box"], lambda numbers: numbers.tolist()),
    "pose": _pose,
    "command": _command,
    "shot": _tuple(Shot),
    "rotation": lambda rotation: np.reshape(rotation, (3, 3)),
    "points": lambda cloud: np.frombuffer(cloud.data, np.float32).reshape(-1, 3),
    "sectors": lambda sectors: list(map(_tuple(Sector), sectors)),
    "ending": Ending,
    "mode": Mode,
}
