"""rclpy's message classes, for making topics and for the action, which takes no bytes."""

from importlib import import_module
from typing import Any, TypeVar

from rclpy.serialization import deserialize_message, serialize_message

from vln_core.errors import InputError
from vln_core.messages import Message
from vln_ros.convert import decode, encode, type_of

M = TypeVar("M", bound=Message)


def interface(name: str) -> Any:
    package, folder, kind = name.split("/")
    try:
        return getattr(import_module(f"{package}.{folder}"), kind)
    except ModuleNotFoundError:
        raise InputError(
            f"the ROS package {package} is not installed; source the wrapper's workspace, "
            f"or for a rehearsal run `make colcon INTERFACES={package}`"
        ) from None


def ros_type(kind: type[Message]) -> Any:
    return interface(type_of(kind))


def to_ros(message: Message) -> Any:
    return deserialize_message(encode(message), ros_type(type(message)))


def from_ros(kind: type[M], message: Any) -> M:
    return decode(kind, serialize_message(message))
