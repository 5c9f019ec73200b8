"""Core messages to their ROS types, and back. Fields pair up by name."""

import array
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Point32, PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from numpy.typing import NDArray
from sensor_msgs.msg import Image, PointCloud2, PointField
from std_msgs.msg import Header

from vln_core.actions import STOP, Action
from vln_core.frames import Floats, Pose
from vln_core.messages import Message, Proposal
from vln_core.mission import (
    Command,
    Ending,
    Engage,
    Hold,
    Land,
    MoveTo,
    Release,
    TakeOff,
    Velocity,
)
from vln_core.policy import Decision
from vln_core.rasters import Raster
from vln_core.safety_messages import Mode, Sector
from vln_core.search_messages import Occupancy, Plan
from vln_core.view import Shot
from vln_msgs import msg

WORLD = "map"
_COMMANDS = Hold, MoveTo, Velocity, TakeOff, Land, Engage, Release  # in the order of their kinds


def ros_type(kind: type[Message]) -> Any:
    return _STANDARD[kind][0] if kind in _STANDARD else getattr(msg, kind.__name__)


def to_ros(message: Message) -> Any:
    if type(message) in _STANDARD:
        return _STANDARD[type(message)][1](message)
    fields = dict(vars(message))
    if isinstance(message, Proposal):
        action, probabilities, attention = fields.pop("decision")
        fields |= {"action": action.id, "name": action.name, "command": message.command or Hold()}
        fields |= {"probabilities": array.array("f", probabilities)}
        fields |= {"attention": array.array("f", attention)}
    return ros_type(type(message))(**_convert(fields, _TO_ROS))


def from_ros(kind: type[Message], message: Any) -> Any:
    fields = _fields(message)
    if kind is Proposal:
        action = Action(fields.pop("name"), fields.pop("action"))  # the command holds its motion
        fields["decision"] = Decision(action, fields.pop("probabilities"), fields.pop("attention"))
        if action.id == STOP.id:
            fields["command"] = None
    return kind(**fields)


def _fields(message: Any) -> dict[str, Any]:
    names = message.get_fields_and_field_types()
    return _convert({name: getattr(message, name) for name in names}, _FROM_ROS)


def _convert(fields: dict[str, Any], table: dict[str, Callable[[Any], Any]]) -> dict[str, Any]:
    return {name: table[name](value) if name in table else value for name, value in fields.items()}


def _pose_to_ros(pose: Pose) -> Any:
    return msg.Pose(x=float(pose.x), y=float(pose.y), z=float(pose.z), yaw=float(pose.yaw))


def _pose_from_ros(pose: Any) -> Pose:
    return Pose(pose.x, pose.y, pose.z, pose.yaw)


def _point_to_ros(point: Any, kind: Any = Point) -> Any:
    x, y, z = map(float, point)
    return kind(x=x, y=y, z=z)


def _point_from_ros(point: Any) -> tuple[float, float, float]:
    return point.x, point.y, point.z


def _command_to_ros(command: Command) -> Any:
    return msg.Command(kind=_COMMANDS.index(type(command)), **_convert(vars(command), _TO_ROS))


def _command_from_ros(command: Any) -> Command:
    kind: Any = _COMMANDS[command.kind]
    if kind is Velocity:
        return Velocity(_point_from_ros(command.velocity), command.yaw_rate)
    return MoveTo(_pose_from_ros(command.pose)) if kind is MoveTo else kind()


def _image_to_ros(pixels: NDArray[Any] | None) -> Any:
    if pixels is None:
        return Image()
    (height, width), encoding = pixels.shape[:2], "rgb8" if pixels.ndim == 3 else "32FC1"
    data = array.array("B", pixels.tobytes())  # any other type is checked byte by byte
    return Image(height=height, width=width, encoding=encoding, step=len(data) // height, data=data)


def _image_from_ros(image: Any) -> NDArray[Any] | None:
    if image.encoding == "rgb8":
        return np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
    return np.frombuffer(image.data, np.float32).reshape(image.height, -1) if image.height else None


def _cloud_to_ros(points: Floats) -> Any:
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


def _plan_to_ros(message: Plan) -> Any:
    poses = [PoseStamped(header=Header(frame_id=WORLD)) for _ in message.path]
    for pose, point in zip(poses, message.path, strict=True):
        pose.pose.position = _point_to_ros(point)
    return Path(header=Header(frame_id=WORLD), poses=poses)


# Viewers read these as standard types, and no node of ours reads them back.
_STANDARD: dict[type[Message], tuple[Any, Callable[[Any], Any]]] = {
    Occupancy: (OccupancyGrid, _occupancy_to_ros),
    Plan: (Path, _plan_to_ros),
}
_RASTERS, _IMAGES = ("orthophoto", "elevation", "probability"), ("image", "depth", "values")
_TO_ROS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(_IMAGES, _image_to_ros),
    **dict.fromkeys(_RASTERS, lambda raster: msg.Raster(**_convert(raster._asdict(), _TO_ROS))),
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
    "points": _cloud_to_ros,
    "path": lambda path: [_point_to_ros(point) for point in path],
    "waypoints": lambda path: [_point_to_ros(point, Point32) for point in path],
}
_FROM_ROS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(_IMAGES, _image_from_ros),
    **dict.fromkeys(_RASTERS, lambda raster: Raster(**_fields(raster))),
    **dict.fromkeys(["position", "velocity"], _point_from_ros),
    **dict.fromkeys(["path", "waypoints"], lambda path: list(map(_point_from_ros, path))),
    **dict.fromkeys(["actions", "box"], list),
    "pose": _pose_from_ros,
    "command": _command_from_ros,
    "shot": lambda shot: Shot(**_fields(shot)),
    "rotation": lambda rotation: np.reshape(rotation, (3, 3)),
    "points": lambda cloud: np.frombuffer(cloud.data, np.float32).reshape(-1, 3),
    "ending": Ending,
    "mode": Mode,
    "sectors": lambda sectors: [Sector(**_fields(sector)) for sector in sectors],
}
