"""What the stand-ins share: topics at their rates, each of which can be made to fail."""

import array
import math
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vln_core.bus import Bus, Fields
from vln_core.frames import Floats, Point, Pose, rotation_of
from vln_sim.multirotor import SimMultirotor
from vln_sim.render import render
from vln_sim.scene import Picture
from vln_vehicle.link import Link
from vln_vehicle.wrappers.sensors import FLOAT32

Failure = Literal["drop", "freeze", "late", "empty", "nan"]
REMEMBERED = 3.0  # seconds


class Fault(NamedTuple):
    kind: Failure
    since: float
    delay: float = 0.0  # for late


class Moment(NamedTuple):
    time: float
    pose: Pose
    velocity: Point
    camera: tuple[float, float]  # yaw and pitch


class StandIn:
    rate: float  # of `tick`, and of its fastest topic

    def __init__(
        self, drone: SimMultirotor, link: Link, bus: Bus, clock: Callable[[], float], epoch: float
    ) -> None:
        """`epoch` is the wall clock's time when `clock` reads zero."""
        self.drone, self.link, self.bus, self.clock, self.epoch = drone, link, bus, clock, epoch
        self.faults: dict[str, Fault] = {}  # by topic, without the prefix
        self.anchor: Point = (0.0, 0.0, 0.0)  # where the link's origin lies in the town
        self._moments = deque[Moment](maxlen=round(REMEMBERED * self.rate))
        self._topics: dict[str, tuple[float, Callable[[Moment], Fields], Callable[..., None]]] = {}
        self._sent: dict[str, tuple[int, Moment]] = {}
        self._rendered: tuple[Moment, Picture] | None = None

    def offer(
        self, name: str, topic: str, kind: str, rate: float, make: Callable[[Moment], Fields],
        reliable: bool = True,
    ) -> None:  # fmt: skip
        self._topics[name] = rate, make, self.bus.publisher(topic, kind, reliable)

    def tick(self) -> None:
        now, drone = self.clock(), self.drone
        self.bus.poll()
        drone.catch_up()
        self._moments.append(Moment(now, drone.pose, drone.velocity, self.steer(now)))
        for name, (rate, make, publish) in self._topics.items():
            (turn, last), moment = self._sent.get(name, (-1, self._moments[-1])), self._moments[-1]
            fault = self.faults.get(name)
            if turn == int(now * rate + 1e-6) or (fault and fault.kind == "drop"):
                continue
            stamp = now
            if fault and fault.kind == "freeze":
                moment = last
            elif fault and fault.kind == "late":
                if now - fault.delay < fault.since:
                    continue
                moment = self.before(now - fault.delay)
                stamp = moment.time
            self._sent[name] = int(now * rate + 1e-6), moment
            publish(partial(_message, make, moment, self.epoch + stamp, fault))

    def steer(self, now: float) -> tuple[float, float]:
        """Carry out the commands that have come, and give the camera's yaw and pitch."""
        raise NotImplementedError

    def before(self, time: float) -> Moment:
        return next(
            (each for each in reversed(self._moments) if each.time <= time), self._moments[0]
        )

    def picture(self, moment: Moment) -> Picture:
        if not self._rendered or self._rendered[0] != moment:
            (yaw, pitch), drone = moment.camera, self.drone
            picture = render(drone.scene, _shaken(moment)._replace(yaw=yaw), drone.view, pitch)
            picture.rgb[int(moment.time * self.rate) % len(picture.rgb)] ^= 1
            self._rendered = moment, picture
        return self._rendered[1]

    def returns(self, moment: Moment) -> Floats:
        """The lidar's points, forward, left and up."""
        return (self.drone.returns(_shaken(moment)) @ rotation_of(moment.pose.yaw)).astype(
            np.float32
        )


def header(frame: str = "") -> Fields:
    """Its stamp is filled in as it is sent."""
    return Fields(frame_id=frame)


def vector(values: Any) -> Fields:
    x, y, z = map(float, values)
    return Fields(x=x, y=y, z=z)


def quaternion(w: float, x: float, y: float, z: float) -> Fields:
    return Fields(w=w, x=x, y=y, z=z)


def fix(place: Point) -> Fields:
    return Fields(header=header(), latitude=place[0], longitude=place[1], altitude=place[2])


def image(pixels: NDArray[Any], encoding: str, frame: str) -> Fields:
    (height, width), data = pixels.shape[:2], array.array("B", pixels.tobytes())
    return Fields(
        header=header(frame), height=height, width=width, encoding=encoding,
        step=len(data) // height, data=data,
    )  # fmt: skip


def cloud(points: Floats, frame: str) -> Fields:
    axes = [Fields(name=n, offset=4 * i, datatype=FLOAT32, count=1) for i, n in enumerate("xyz")]
    data = array.array("B", points.astype(np.float32).tobytes())
    return Fields(
        header=header(frame), height=1, width=len(points), fields=axes, point_step=12,
        row_step=len(data), data=data,
    )  # fmt: skip


def _shaken(moment: Moment) -> Pose:
    """No real sensor on a flying drone says the same twice, even over featureless ground."""
    return moment.pose.moved(up=0.001 * math.sin(1013 * moment.time))


def _message(
    make: Callable[[Moment], Fields], moment: Moment, stamp: float, fault: Fault | None
) -> Fields:
    message = make(moment)
    if fault and fault.kind in ("empty", "nan"):
        _spoil(message, 0.0 if fault.kind == "empty" else math.nan)
    if hasattr(message, "header") and not hasattr(message.header, "stamp"):
        message.header.stamp = Fields(sec=int(stamp), nanosec=int(stamp % 1 * 1e9))
    return message


def _spoil(message: Fields, number: float) -> None:
    """Every float becomes that number. Bulk data goes, or becomes NaN if it holds floats."""
    for name, value in vars(message).items():
        if isinstance(value, Fields):
            _spoil(value, number)
        elif isinstance(value, float):
            setattr(message, name, number)
        elif isinstance(value, array.array):
            floats = math.isnan(number) and getattr(message, "encoding", "32FC1") == "32FC1"
            setattr(message, name, array.array("B", b"\xff" * len(value) * floats))
        elif name == "axes":
            message.axes = [number] * 4 * math.isnan(number)
