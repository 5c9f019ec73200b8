"""A flight as standard messages, for RViz, Foxglove and cv_bridge."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Quaternion, TransformStamped, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import ColorRGBA, Header
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from vln_core import frames
from vln_core.frames import Matrix, Pose, rotation_of
from vln_core.messages import Cloud, Frame, Message, Motion, Photo, Progress, Start, State
from vln_core.safety_messages import Status
from vln_core.search_messages import Detection, Goal
from vln_core.view import Shot
from vln_ros.encode import cloud_to_ros, image_to_ros, path_to_ros
from vln_ros.names import WORLD
from vln_ros.settings import RecorderSettings

SHOWN = Start, State, Frame, Motion, Photo, Cloud, Progress, Status, Goal, Detection
OPTICAL = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # its right, down and forward
POSE_PERIOD, PATH_PERIOD = 0.09, 1.0
PATH_POINTS, CLOUD_POINTS = 200, 30_000  # at most
Shown = Iterator[tuple[str, Any]]  # by topic


class Views:
    def __init__(self, settings: RecorderSettings) -> None:
        self._settings = settings
        self._tracks: dict[str, list[frames.Point]] = defaultdict(list)
        self._due: dict[tuple[str, float], float] = defaultdict(float)

    def show(self, time: int, drone: str, message: Message) -> Shown:
        self._prefix, self._seconds = f"{drone}/" * bool(drone), time / 1e9
        self._stamp, track = (
            Time(sec=time // 10**9, nanosec=time % 10**9),
            self._tracks[self._prefix],
        )
        match message:
            case Start():
                track.clear()
                yield self._fence()
            case State(pose=pose) if self._settings.teleports:
                yield from self._place(pose, (0.0, 0.0, 0.0), at_once=True)
            case Motion(pose=pose) if not self._settings.teleports and self._is_due(POSE_PERIOD):
                yield from self._place(pose, message.velocity)
            case Frame(pose=pose):
                view = self._settings.view
                rotation = rotation_of(pose.yaw, math.radians(view.pitch))
                yield from self._camera(Shot(message.image, pose.position, rotation, view.fov))
            case Photo():
                yield from self._camera(message.shot)
            case Cloud() if len(message.points) <= CLOUD_POINTS:
                cloud = cloud_to_ros(message.points)
                cloud.header = self._header()
                yield f"{self._prefix}view/cloud", cloud
            case Goal() | Detection():
                colour = (1.0, 0.3, 0.85) if isinstance(message, Goal) else (1.0, 0.35, 0.0)
                yield self._marker(
                    type(message).__name__.lower(), Marker.SPHERE, colour, message.position
                )
            case Progress() | Status():
                text = str(message) if isinstance(message, Status) else message.action
                above = (0.0, 0.0, 4.0 if isinstance(message, Status) else 7.0)
                yield self._marker(
                    type(message).__name__.lower(), Marker.TEXT_VIEW_FACING, (1, 1, 1), above, text
                )

    def _is_due(self, period: float) -> bool:
        if due := self._seconds >= self._due[self._prefix, period]:
            self._due[self._prefix, period] = self._seconds + period
        return due

    def _header(self, frame: str = "") -> Any:
        return Header(stamp=self._stamp, frame_id=self._prefix + frame if frame else WORLD)

    def _place(self, pose: Pose, velocity: frames.Point, at_once: bool = False) -> Shown:
        odometry = Odometry(header=self._header(), child_frame_id=f"{self._prefix}base_link")
        body, track = rotation_of(pose.yaw), self._tracks[self._prefix]
        odometry.pose.pose.position = _xyz(Point, pose.position)
        odometry.pose.pose.orientation = _quaternion(body)
        odometry.twist.twist.linear = _xyz(Vector3, body.T @ velocity)
        yield self._transform("base_link", pose.position, body)
        yield f"{self._prefix}view/odometry", odometry
        if at_once or self._is_due(PATH_PERIOD):
            track.append(pose.position)
            if len(track) > PATH_POINTS:
                del track[1:-1:2]
            path = path_to_ros(track)
            path.header = self._header()
            yield f"{self._prefix}view/path", path

    def _camera(self, shot: Shot) -> Shown:
        image, (height, width), f = image_to_ros(shot.image), shot.image.shape[:2], shot.focal
        x, y, image.header = (width - 1) / 2, (height - 1) / 2, self._header("camera_optical")
        info = CameraInfo(
            header=image.header, width=width, height=height, distortion_model="plumb_bob",
            d=[0.0] * 5, k=[f, 0.0, x, 0.0, f, y, 0.0, 0.0, 1.0], r=np.eye(3).ravel(),
            p=[f, 0.0, x, 0.0, 0.0, f, y, 0.0, 0.0, 0.0, 1.0, 0.0],
        )  # fmt: skip
        yield self._transform("camera_optical", shot.position, shot.rotation @ OPTICAL)
        yield f"{self._prefix}view/camera_info", info
        yield f"{self._prefix}view/image", image

    def _transform(self, child: str, position: frames.Point, rotation: Matrix) -> tuple[str, Any]:
        each = TransformStamped(header=self._header(), child_frame_id=self._prefix + child)
        each.transform.translation, each.transform.rotation = (
            _xyz(Vector3, position),
            _quaternion(rotation),
        )
        return "tf", TFMessage(transforms=[each])

    def _fence(self) -> tuple[str, Any]:
        topic, markers = self._marker("fence", Marker.LINE_STRIP, (1.0, 0.2, 0.2), (0, 0, 0))
        corners = np.reshape(self._settings.fence + self._settings.fence[:2], (-1, 2))
        markers.markers[0].points = [_xyz(Point, (x, y, 0)) for x, y in corners]
        markers.markers[0].action = Marker.ADD if len(corners) else Marker.DELETE
        return topic, markers

    def _marker(
        self, name: str, shape: int, colour: Sequence[float], position: Any, text: str = ""
    ) -> tuple[str, Any]:
        red, green, blue = map(float, colour)
        marker = Marker(
            header=self._header("base_link" * bool(text)), ns=name, type=shape, text=text,
            color=ColorRGBA(r=red, g=green, b=blue, a=1.0), scale=_xyz(Vector3, (2, 2, 2)),
            frame_locked=bool(text),
        )  # fmt: skip
        marker.pose.position = _xyz(Point, position)
        return f"{self._prefix}view/markers", MarkerArray(markers=[marker])


def _xyz(kind: Any, values: Any) -> Any:
    x, y, z = map(float, values)
    return kind(x=x, y=y, z=z)


def _quaternion(rotation: Matrix) -> Any:
    """The eigenvector method, which has no special case at half a turn."""
    (a, b, c), (d, e, f), (g, h, i) = rotation
    lower = [
        [a - e - i, 0, 0, 0],
        [d + b, e - a - i, 0, 0],
        [g + c, h + f, i - a - e, 0],
        [h - f, c - g, d - b, a + e + i],
    ]
    x, y, z, w = np.linalg.eigh(lower)[1][:, -1].tolist()
    return Quaternion(x=x, y=y, z=z, w=w)
