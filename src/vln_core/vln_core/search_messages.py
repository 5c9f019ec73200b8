"""What AeroDuo's components say to each other."""

from dataclasses import dataclass

from vln_core.frames import Point
from vln_core.messages import Message
from vln_core.rasters import Raster


@dataclass(frozen=True)
class Map(Message):
    newest_only = True

    number: int
    orthophoto: Raster  # RGB; black where unseen
    elevation: Raster  # NaN where unseen. The paper's depth is the camera's altitude less this.
    path: list[Point]  # the high drone's start, then where each frame in the map was taken


@dataclass(frozen=True)
class Forecast(Message):
    """Where the low drone should look, according to that map."""

    newest_only = True

    number: int
    probability: Raster


@dataclass(frozen=True)
class Occupancy(Message):
    """For viewers: -1 is unknown, 0 free and 100 blocked."""

    newest_only = True

    grid: Raster


@dataclass(frozen=True)
class Plan(Message):
    """For viewers: the whole route that the waypoints lie on."""

    path: list[Point]


@dataclass(frozen=True)
class Request(Message):
    """The low drone says where it is and which plan it wants, again and again."""

    on_link = True

    number: int
    held: int  # the number of the newest plan that it has
    searches: int  # plans whose end it has reached and searched in vain
    position: Point


@dataclass(frozen=True)
class Waypoints(Message):
    on_link = True

    number: int  # of the request that they answer
    waypoints: list[Point]


@dataclass(frozen=True)
class Goal(Message):
    position: Point
    yaw: float


@dataclass(frozen=True)
class Detection(Message):
    """The best match in one frame, and where on the ground it stands."""

    number: int
    score: float
    box: list[float]  # left, top, right and bottom, as shares of the picture
    position: Point
