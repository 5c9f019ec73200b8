"""Core messages to their ROS types. Fields pair up by name."""

import array
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Point32, PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from numpy.typing import NDArray
from sensor_msgs.msg import Image, PointCloud2, PointField
from std_msgs.msg import Header

from vln_core.frames import Floats, Pose
from vln_core.messages import Message, Proposal
from vln_core.mission import (
    Command,
    Hold,
)
from vln_core.policy import Decision
from vln_core.search_messages import Occupancy, Plan
from vln_core.view import in_order
from vln_msgs import msg
from vln_ros.decode import COMMANDS, IMAGES, RASTERS
from vln_ros.names import WORLD


def ros_type(kind: type[Message]) -> Any:
    return _STANDARD[kind][0] if kind in _STANDARD else getattr(msg, kind.__name__)


def type_name(kind: Any) -> str:
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"


def to_ros(message: Message) -> Any:
    if type(message) in _STANDARD:
        return _STANDARD[type(message)][1](message)
    fields = dict(vars(message))
    if isinstance(message, Proposal):
        action, *scores, fields["arrival"] = fields.pop("decision")
        fields |= {"action": action.id, "name": action.name, "command": message.command or Hold()}
        fields |= {
            n: array.array("f", s) for n, s in zip(Decision._fields[1:-1], scores, strict=True)
        }
    return ros_type(type(message))(**_convert(fields, _TO_ROS))


def _convert(fields: dict[str, Any], table: dict[str, Callable[[Any], Any]]) -> dict[str, Any]:
    return {name: table[name](value) if name in table else value for name, value in fields.items()}


def _pose_to_ros(pose: Pose) -> Any:
    return msg.Pose(x=float(pose.x), y=float(pose.y), z=float(pose.z), yaw=float(pose.yaw))


def _point_to_ros(point: Any, kind: Any = Point) -> Any:
    x, y, z = map(float, point)
    return kind(x=x, y=y, z=z)


def _command_to_ros(command: Command) -> Any:
    return msg.Command(kind=COMMANDS.index(type(command)), **_convert(vars(command), _TO_ROS))


def image_to_ros(pixels: NDArray[Any] | None) -> Any:
    if pixels is None:
        return Image()
    (height, width), encoding = pixels.shape[:2], "rgb8" if pixels.ndim == 3 else "32FC1"
    data = array.array("B", in_order(pixels).tobytes())  # another type is checked byte by byte
    return Image(height=height, width=width, encoding=encoding, step=len(data) // height, data=data)


def cloud_to_ros(points: Floats) -> Any:
    axes = [
        PointField(name=name, offset=4 * place, datatype=PointField.FLOAT32, count=1)
        for place, name in enumerate("xyz")
    ]
    return PointCloud2(
        header=Header(frame_id=WORLD), height=1, width=len(points), fields=axes, point_step=12,
        row_step=points.nbytes, data=array.array("B", points.tobytes()), is_dense=True,
    )  # fmt: skip


def _occupancy_to_ros(message: Occupancy) -> Any:
    values, x, y, cell = message.grid
    grid = OccupancyGrid(header=Header(frame_id=WORLD), data=array.array("b", values.tobytes()))
    grid.info.height, grid.info.width = values.shape
    grid.info.resolution, grid.info.origin.position = float(cell), _point_to_ros((x, y, 0))
    return grid


def path_to_ros(path: Sequence[Any]) -> Any:
    poses = [PoseStamped(header=Header(frame_id=WORLD)) for _ in path]
    for pose, point in zip(poses, path, strict=True):
        pose.pose.position = _point_to_ros(point)
    return Path(header=Header(frame_id=WORLD), poses=poses)


# Viewers read these as standard types, and no node of ours reads them back.
_STANDARD: dict[type[Message], tuple[Any, Callable[[Any], Any]]] = {
    Occupancy: (OccupancyGrid, _occupancy_to_ros),
    Plan: (Path, lambda plan: path_to_ros(plan.path)),
}
_TO_ROS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(IMAGES, image_to_ros),
    **dict.fromkeys(RASTERS, lambda raster: msg.Raster(**_convert(raster._asdict(), _TO_ROS))),
    **dict.fromkeys(["position", "velocity"], _point_to_ros),
    **dict.fromkeys(["x", "y", "cell", "fov", "yaw", "yaw_rate", "score", "seconds"], float),
    **dict.fromkeys(
        ["stamp", "time", "age", "battery", "half_width", "lowest", "highest", "reach"], float
    ),
    **dict.fromkeys(["collided", "airborne", "authority"], bool),
    **dict.fromkeys(["ending", "mode"], lambda member: member.value),
    "sectors": lambda sectors: [msg.Sector(**_convert(s._asdict(), _TO_ROS)) for s in sectors],
    "pose": _pose_to_ros,
    "command": _command_to_ros,
    "shot": lambda shot: msg.Shot(**_convert(shot._asdict(), _TO_ROS)),
    "rotation": np.ravel,
    "points": cloud_to_ros,
    "path": lambda path: [_point_to_ros(point) for point in path],
    "waypoints": lambda path: [_point_to_ros(point, Point32) for point in path],
}
