"""A flight as standard messages, for RViz, Foxglove and cv_bridge."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from visualization_msgs.msg import Marker

from vln_core.frames import Matrix, Point, Pose, rotation_of
from vln_core.messages import Cloud, Frame, Message, Motion, Photo, Progress, Start, State
from vln_core.safety_messages import Status
from vln_core.search_messages import Detection, Goal
from vln_core.view import Shot
from vln_ros.cdr import Fields
from vln_ros.convert import cloud_fields, image_fields, layout, path_fields, upright
from vln_ros.journal import Entry
from vln_ros.names import WORLD
from vln_ros.settings import RecorderSettings

SHOWN = Start, State, Frame, Motion, Photo, Cloud, Progress, Status, Goal, Detection
OPTICAL = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # its right, down and forward
POSE_PERIOD, PATH_PERIOD = 0.09, 1.0
PATH_POINTS, CLOUD_POINTS = 200, 30_000  # at most
_TYPES = {
    "camera_info": "sensor_msgs/msg/CameraInfo",
    "cloud": "sensor_msgs/msg/PointCloud2",
    "image": "sensor_msgs/msg/Image",
    "markers": "visualization_msgs/msg/MarkerArray",
    "odometry": "nav_msgs/msg/Odometry",
    "path": "nav_msgs/msg/Path",
    "tf": "tf2_msgs/msg/TFMessage",
}


class Views:
    def __init__(self, settings: RecorderSettings) -> None:
        self._settings = settings
        self._tracks: dict[str, list[Point]] = defaultdict(list)
        self._due: dict[tuple[str, float], float] = defaultdict(float)

    def topics(self) -> dict[str, str]:
        """With their types."""
        prefixes = [f"{drone}/" * bool(drone) for drone in self._settings.drones]
        return {_topic(prefix, name): kind for prefix in prefixes for name, kind in _TYPES.items()}

    def show(self, time: int, drone: str, message: Message) -> Iterator[Entry]:
        self._prefix, self._seconds = f"{drone}/" * bool(drone), time / 1e9
        self._stamp = {"sec": time // 10**9, "nanosec": time % 10**9}
        match message:
            case Start():
                self._tracks[self._prefix].clear()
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
                yield self._view("cloud", cloud_fields(message.points) | self._header())
            case Goal() | Detection():
                colour = (1.0, 0.3, 0.85) if isinstance(message, Goal) else (1.0, 0.35, 0.0)
                name = type(message).__name__.lower()
                yield self._marker(name, Marker.SPHERE, colour, message.position)
            case Progress() | Status():
                text = str(message) if isinstance(message, Status) else message.action
                above = (0.0, 0.0, 4.0 if isinstance(message, Status) else 7.0)
                name = type(message).__name__.lower()
                yield self._marker(name, Marker.TEXT_VIEW_FACING, (1, 1, 1), above, text)

    def _is_due(self, period: float) -> bool:
        if due := self._seconds >= self._due[self._prefix, period]:
            self._due[self._prefix, period] = self._seconds + period
        return due

    def _view(self, name: str, fields: Fields) -> Entry:
        return _topic(self._prefix, name), _TYPES[name], layout(_TYPES[name]).encode(fields)

    def _header(self, frame: str = "") -> Fields:
        frame = self._prefix + frame if frame else WORLD
        return {"header": {"stamp": self._stamp, "frame_id": frame}}

    def _of_child(self, frame: str) -> Fields:
        return self._header() | {"child_frame_id": self._prefix + frame}

    def _place(self, pose: Pose, velocity: Point, at_once: bool = False) -> Iterator[Entry]:
        body, track = rotation_of(pose.yaw), self._tracks[self._prefix]
        turn = _quaternion(body)
        odometry = {
            "pose": {"pose": {"position": pose.position, "orientation": turn}},
            "twist": {"twist": {"linear": body.T @ velocity}},
        }
        yield self._transform("base_link", pose.position, turn)
        yield self._view("odometry", odometry | self._of_child("base_link"))
        if at_once or self._is_due(PATH_PERIOD):
            track.append(pose.position)
            if len(track) > PATH_POINTS:
                del track[1:-1:2]
            yield self._view("path", path_fields(track) | self._header())

    def _camera(self, shot: Shot) -> Iterator[Entry]:
        (height, width), f = shot.image.shape[:2], shot.focal
        x, y, header = (width - 1) / 2, (height - 1) / 2, self._header("camera_optical")
        info = {
            "width": width, "height": height, "distortion_model": "plumb_bob", "d": [0] * 5,
            "k": [f, 0, x, 0, f, y, 0, 0, 1], "r": np.eye(3).ravel(),
            "p": [f, 0, x, 0, 0, f, y, 0, 0, 0, 1, 0],
        }  # fmt: skip
        yield self._transform("camera_optical", shot.position, _quaternion(shot.rotation @ OPTICAL))
        yield self._view("camera_info", info | header)
        yield self._view("image", image_fields(shot.image) | header)

    def _transform(self, child: str, position: Point, turn: Matrix) -> Entry:
        transform = {"translation": position, "rotation": turn}
        return self._view("tf", {"transforms": [{"transform": transform} | self._of_child(child)]})

    def _fence(self) -> Entry:
        corners = np.reshape(self._settings.fence + self._settings.fence[:2], (-1, 2))
        return self._marker(
            "fence", Marker.LINE_STRIP, (1.0, 0.2, 0.2), (0, 0, 0),
            points=[(x, y, 0) for x, y in corners],
            action=Marker.ADD if len(corners) else Marker.DELETE,
        )  # fmt: skip

    def _marker(
        self, name: str, shape: int, colour: Sequence[float], position: Point, text: str = "",
        **rest: object,
    ) -> Entry:  # fmt: skip
        marker = {
            "ns": name, "type": shape, "text": text, "color": (*colour, 1), "scale": (2, 2, 2),
            "pose": upright(position), "frame_locked": bool(text),
        }  # fmt: skip
        header = self._header("base_link" * bool(text))
        return self._view("markers", {"markers": [marker | header | rest]})


def _topic(prefix: str, name: str) -> str:
    return "/tf" if name == "tf" else f"/{prefix}view/{name}"


def _quaternion(rotation: Matrix) -> Matrix:
    """x, y, z and w, by the eigenvector method, which has no special case at half a turn."""
    (a, b, c), (d, e, f), (g, h, i) = rotation
    lower = [
        [a - e - i, 0, 0, 0],
        [d + b, e - a - i, 0, 0],
        [g + c, h + f, i - a - e, 0],
        [h - f, c - g, d - b, a + e + i],
    ]
    return np.linalg.eigh(lower)[1][:, -1]
