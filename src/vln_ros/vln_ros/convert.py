"""Core messages as their ROS types' bytes, and back, with no ROS. Fields pair up by name."""

from collections.abc import Sequence
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from vln_core.actions import STOP, Action
from vln_core.frames import Floats, Point, Pose
from vln_core.messages import Message, Proposal
from vln_core.mission import Command, Ending, Engage, Hold, Land, MoveTo, Release, TakeOff, Velocity
from vln_core.policy import Decision
from vln_core.rasters import Raster
from vln_core.safety_messages import Mode, Sector
from vln_core.search_messages import Occupancy, Plan
from vln_core.view import Shot, in_order
from vln_ros.cdr import Conversion, Fields, Record
from vln_ros.names import WORLD

M = TypeVar("M", bound=Message)
COMMANDS = Hold, MoveTo, Velocity, TakeOff, Land, Engage, Release  # in the order of their kinds
_IN_WORLD, _FLOAT32 = {"frame_id": WORLD}, 7
_AXES = [
    {"name": name, "offset": 4 * place, "datatype": _FLOAT32, "count": 1}
    for place, name in enumerate("xyz")
]
# Viewers read these as standard types, and no node of ours reads them back.
STANDARD = {Occupancy: "nav_msgs/msg/OccupancyGrid", Plan: "nav_msgs/msg/Path"}


def type_of(kind: type[Message]) -> str:
    return STANDARD.get(kind) or f"vln_msgs/msg/{kind.__name__}"


@cache
def layout(name: str) -> Record:
    return Record(name.replace("/msg/", "/"), _CONVERSIONS)


def encode(message: Message, idle: int = 0) -> bytes:
    """`idle` is the id to give a message of no mission."""
    kind = type(message)
    fields = _RESHAPED[kind].to_plain(message) if kind in _RESHAPED else vars(message)
    return layout(type_of(kind)).encode(fields if message.mission else fields | {"mission": idle})


def decode(kind: type[M], data: bytes) -> M:
    """Raises `ValueError` if it is malformed."""
    fields = layout(type_of(kind)).decode(data)
    return _RESHAPED[kind].from_plain(fields) if kind in _RESHAPED else kind(**fields)


def image_fields(pixels: NDArray[Any]) -> Fields:
    data, (height, width) = np.ascontiguousarray(in_order(pixels)), pixels.shape[:2]
    encoding, step = "rgb8" if pixels.ndim == 3 else "32FC1", data.nbytes // height
    return {"height": height, "width": width, "encoding": encoding, "step": step, "data": data}


def cloud_fields(points: Floats) -> Fields:
    return {
        "header": _IN_WORLD, "height": 1, "width": len(points), "fields": _AXES, "point_step": 12,
        "row_step": points.nbytes, "data": np.ascontiguousarray(points), "is_dense": True,
    }  # fmt: skip


def path_fields(path: Sequence[Point]) -> Fields:
    poses = [{"header": _IN_WORLD, "pose": upright(point)} for point in path]
    return {"header": _IN_WORLD, "poses": poses}


def upright(position: Point) -> Fields:
    return {"position": position, "orientation": (0, 0, 0, 1)}


def _image(image: Fields) -> NDArray[Any] | None:
    data, rows = image["data"], image["height"]
    if image["encoding"] == "rgb8":
        return np.frombuffer(data, np.uint8).reshape(rows, image["width"], 3)
    return np.frombuffer(data, np.float32).reshape(rows, -1) if rows else None


def _command(fields: Fields) -> Command:
    if fields["kind"] >= len(COMMANDS):
        raise ValueError(f"no command is of kind {fields['kind']}")
    kind: Any = COMMANDS[fields["kind"]]
    return kind(*[fields[name] for name in kind.__match_args__])


def _proposal_fields(proposal: Proposal) -> Fields:
    action = proposal.decision.action  # the command holds its motion
    return vars(proposal) | proposal.decision._asdict() | {"action": action.id, "name": action.name}


def _proposal(fields: Fields) -> Proposal:
    action = Action(fields["name"], fields["action"])
    decision = Decision(action, *[fields[name] for name in Decision._fields[1:]])
    command = None if action.id == STOP.id else fields["command"]
    return Proposal(fields["mission"], fields["step"], decision, command, fields["seconds"])


def _occupancy_fields(occupancy: Occupancy) -> Fields:
    values, x, y, cell = occupancy.grid
    rows, columns = values.shape
    info = {"resolution": cell, "width": columns, "height": rows, "origin": upright((x, y, 0))}
    return {"header": _IN_WORLD, "info": info, "data": np.ascontiguousarray(values)}


def _occupancy(fields: Fields) -> Occupancy:
    info = fields["info"]
    values = np.frombuffer(fields["data"], np.int8).reshape(info["height"], info["width"])
    x, y, _ = info["origin"]["position"]
    return Occupancy(0, Raster(values, x, y, info["resolution"]))


_RESHAPED: dict[type[Message], Conversion] = {
    Proposal: Conversion(_proposal_fields, _proposal),
    Occupancy: Conversion(_occupancy_fields, _occupancy),
    Plan: Conversion(
        lambda plan: path_fields(plan.path),
        lambda fields: Plan(0, [each["pose"]["position"] for each in fields["poses"]]),
    ),
}
_CONVERSIONS = {
    "sensor_msgs/Image": Conversion(image_fields, _image),
    "sensor_msgs/PointCloud2": Conversion(
        cloud_fields, lambda cloud: np.frombuffer(cloud["data"], np.float32).reshape(-1, 3)
    ),
    "vln_msgs/Command": Conversion(
        lambda command: vars(command) | {"kind": COMMANDS.index(type(command))}, _command
    ),
    "vln_msgs/Pose": Conversion(tuple, Pose._make),
    "vln_msgs/Sector": Conversion(tuple, Sector._make),
    "vln_msgs/Raster": Conversion(Raster._asdict, lambda fields: Raster(**fields)),
    "vln_msgs/Shot": Conversion(Shot._asdict, lambda fields: Shot(**fields)),
    "vln_msgs/Shot.rotation": Conversion(np.ravel, lambda numbers: np.reshape(numbers, (3, 3))),
    "vln_msgs/Abort.ending": Conversion(attrgetter("value"), Ending),
    "vln_msgs/Outcome.ending": Conversion(attrgetter("value"), Ending),
    "vln_msgs/Status.mode": Conversion(attrgetter("value"), Mode),
}
