"""Core messages to their ROS types, and back. Fields pair up by name."""

import array
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import Point
from sensor_msgs.msg import Image

from vln_core.actions import STOP, Action
from vln_core.frames import Pose
from vln_core.messages import Message, Proposal
from vln_core.mission import Command, Ending, Hold, MoveTo
from vln_core.policy import Decision
from vln_core.view import Pixels
from vln_msgs import msg


def ros_type(kind: type[Message]) -> Any:
    return getattr(msg, kind.__name__)


def to_ros(message: Message) -> Any:
    fields = dict(vars(message))
    if isinstance(message, Proposal):
        action, probabilities, attention = fields.pop("decision")
        fields |= {"action": action.id, "name": action.name, "command": message.command or Hold()}
        fields |= {"probabilities": array.array("f", probabilities)}
        fields |= {"attention": array.array("f", attention)}
    return ros_type(type(message))(**_convert(fields, _TO_ROS))


def from_ros(kind: type[Message], message: Any) -> Any:
    names = message.get_fields_and_field_types()
    fields = _convert({name: getattr(message, name) for name in names}, _FROM_ROS)
    if kind is Proposal:
        action = Action(fields.pop("name"), fields.pop("action"))  # the command holds its motion
        fields["decision"] = Decision(action, fields.pop("probabilities"), fields.pop("attention"))
        if action.id == STOP.id:
            fields["command"] = None
    return kind(**fields)


def _convert(fields: dict[str, Any], table: dict[str, Callable[[Any], Any]]) -> dict[str, Any]:
    return {name: table[name](value) if name in table else value for name, value in fields.items()}


def _pose_to_ros(pose: Pose) -> Any:
    return msg.Pose(x=float(pose.x), y=float(pose.y), z=float(pose.z), yaw=float(pose.yaw))


def _pose_from_ros(pose: Any) -> Pose:
    return Pose(pose.x, pose.y, pose.z, pose.yaw)


def _command_to_ros(command: Command) -> Any:
    if isinstance(command, MoveTo):
        return msg.Command(kind=msg.Command.MOVE_TO, pose=_pose_to_ros(command.pose))
    return msg.Command(kind=msg.Command.HOLD)


def _command_from_ros(command: Any) -> Command:
    return MoveTo(_pose_from_ros(command.pose)) if command.kind == msg.Command.MOVE_TO else Hold()


def _image_to_ros(pixels: Pixels) -> Any:
    height, width, _ = pixels.shape
    data = array.array("B", pixels.tobytes())  # any other type is checked byte by byte
    return Image(height=height, width=width, encoding="rgb8", step=3 * width, data=data)


def _image_from_ros(image: Any) -> Pixels:
    return np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)


_TO_ROS: dict[str, Callable[[Any], Any]] = {
    "pose": _pose_to_ros,
    "command": _command_to_ros,
    "image": _image_to_ros,
    "ending": lambda ending: ending.value,
    "path": lambda path: [Point(x=float(x), y=float(y), z=float(z)) for x, y, z in path],
}
_FROM_ROS: dict[str, Callable[[Any], Any]] = {
    "pose": _pose_from_ros,
    "command": _command_from_ros,
    "image": _image_from_ros,
    "ending": Ending,
    "path": lambda path: [(point.x, point.y, point.z) for point in path],
    "actions": list,
}
