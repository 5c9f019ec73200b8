"""What the page shows of one mission, gathered from its messages as they come.

Each entry has `n`, its place among the mission's messages, since teleports take no time.
"""

import base64
import io
import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np
from PIL import Image

from vln_core.actions import OPENFLY, Action, space_of
from vln_core.messages import Frame, Message, Motion, Outcome, Photo, Progress, Proposal, State
from vln_core.rasters import Raster
from vln_core.safety_messages import Mode, Status
from vln_core.search_messages import Detection, Forecast, Map, Waypoints
from vln_core.view import Pixels

T = TypeVar("T")
TOLD = (
    State,
    Frame,
    Proposal,
    Progress,
    Motion,
    Photo,
    Status,
    Outcome,
    Map,
    Forecast,
    Waypoints,
    Detection,
)
REGIONS = 4, 8
WIDEST = 448  # pixels
ALARMS = Mode.HOLDING, Mode.LATCHED


class Thinned(Generic[T]):
    """At most so many items, evenly spread over however many come. The last is always kept."""

    def __init__(self, most: int) -> None:
        self._most, self._stride, self._count, self._kept = most, 1, 0, list[T]()
        self._last: list[T] = []

    def add(self, item: T) -> None:
        self._last = [item]
        if self._count % self._stride == 0:
            self._kept += [self._last.pop()]
            if len(self._kept) >= self._most:
                self._last, self._stride = (
                    self._kept[-1:] * (len(self._kept) % 2 == 0),
                    2 * self._stride,
                )
                del self._kept[1::2]
        self._count += 1

    def items(self) -> list[T]:
        return self._kept + self._last


class Story:
    def __init__(self, instruction: str, began: float, pictures: int = 256) -> None:
        self.instruction, self._began, self._count = instruction, began, 0
        self.outcomes: dict[str, Outcome] = {}
        self._tracks: dict[str, Thinned[list[float]]] = defaultdict(lambda: Thinned(600))
        self._pictures: dict[str, Thinned[dict[str, Any]]] = defaultdict(lambda: Thinned(pictures))
        self._layers: dict[str, Thinned[dict[str, Any]]] = defaultdict(
            lambda: Thinned(pictures // 16)
        )
        self._latency: dict[str, Thinned[list[float]]] = defaultdict(lambda: Thinned(400))
        self._entries: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._statuses: dict[str, str] = {}
        self._newest: dict[tuple[str, int], dict[str, Any]] = {}  # pictures, by drone and number
        self._seconds = 0.0
        self._space: tuple[Action, ...] = OPENFLY

    def hear(self, time: float, drone: str, message: Message) -> None:
        self._count, self._seconds = self._count + 1, time - self._began
        at = {"n": self._count, "t": round(self._seconds, 5)}
        match message:
            case State(pose=pose) | Motion(pose=pose):
                self._tracks[drone].add([self._count, *(round(float(value), 2) for value in pose)])
            case Frame(image=image, step=number) | Photo(shot=(image, *_), number=number):
                picture = at | {
                    "number": number,
                    "image": _shrunk(image),
                    "size": image.shape[1::-1],
                }
                self._pictures[drone].add(picture)
                self._newest = dict(list(self._newest.items())[-16:]) | {(drone, number): picture}
            case Proposal(decision=decision) if shown := self._newest.get((drone, message.step)):
                self._space = space_of(decision.action) or self._space
                chances = zip(self._space, _rounded(decision.probabilities), strict=False)
                shown["n"] = self._count
                shown["decision"] = {
                    "action": decision.action.name,
                    "probabilities": {action.name: chance for action, chance in chances},
                    "regions": _regions(decision.attention, shown["image"]),
                    "words": _rounded(decision.words),
                }
                self.timed("model", message.seconds)
            case Detection() if shown := self._newest.get((drone, message.number)):
                shown["detection"] = {
                    "score": round(message.score, 2),
                    "box": _rounded(message.box),
                }
                self._entries["detections"].append(
                    at | {"position": _rounded(message.position[:2])}
                )
            case Map(orthophoto=raster):
                self._layers["maps"].add(at | _placed(raster, _seen))
            case Forecast(probability=raster):
                self._layers["forecasts"].add(at | _placed(raster, _glow))
            case Waypoints():
                self._entries["plans"].append(
                    at | {"points": [_rounded(p[:2]) for p in message.waypoints]}
                )
            case Progress() if message.confidence and (
                shown := self._newest.get((drone, message.step))
            ):
                self.timed("frame to command", self._seconds - shown["t"])
                if message.veto:
                    self._event(at, drone, f"vetoed {message.action}: {message.veto}", alarm=True)
            case Status() if (
                str(message) != self._statuses.get(drone) and drone not in self.outcomes
            ):
                self._statuses[drone] = str(message)
                self._event(at, drone, str(message), message.mode in ALARMS)
            case Outcome():
                self.outcomes[drone] = message
                self._event(at, drone, str(message), message.ending.value != "stopped")

    def timed(self, node: str, seconds: float) -> None:
        self._latency[node].add([self._count, round(1000 * seconds, 2)])

    def told(self) -> dict[str, Any]:
        def encoded(groups: dict[str, Thinned[dict[str, Any]]]) -> dict[str, Any]:
            return {
                name: [each | {"image": data_url(each["image"])} for each in group.items()]
                for name, group in groups.items()
            }

        return {
            "instruction": self.instruction, "words": self.instruction.split(), "end": self._count,
            "seconds": round(self._seconds, 3),
            "tracks": {drone: track.items() for drone, track in self._tracks.items()},
            "pictures": encoded(self._pictures), **encoded(self._layers), **self._entries,
            "latency": {node: times.items() for node, times in sorted(self._latency.items())},
        }  # fmt: skip

    def _event(self, at: dict[str, Any], drone: str, text: str, alarm: bool) -> None:
        self._entries["events"].append(at | {"drone": drone, "text": text, "alarm": alarm})


def data_url(image: Image.Image) -> str:
    file = io.BytesIO()
    image.save(file, "WEBP", quality=72, method=1)
    return f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"


def _shrunk(pixels: Pixels) -> Image.Image:
    image = Image.fromarray(pixels)
    image.thumbnail((WIDEST, WIDEST))
    return image


def _placed(raster: Raster, paint: Callable[[Any], Pixels]) -> dict[str, Any]:
    rows, columns = raster.values.shape[:2]
    box = [raster.x, raster.y, columns * raster.cell, rows * raster.cell]
    return {"image": _shrunk(paint(raster.values[::-1])), "box": _rounded(box)}


def _seen(rgb: Pixels) -> Pixels:
    return np.dstack([rgb, np.uint8(255) * rgb.any(axis=2)])


def _glow(chance: Any) -> Pixels:
    alpha = 220 * np.sqrt(chance / max(chance.max(), 1e-9))
    return np.dstack([np.full((*chance.shape, 3), (255, 90, 0)), alpha]).astype(np.uint8)


def _regions(attention: Any, image: Image.Image) -> list[float]:
    """The attention within each of the 32 regions, row by row. Patches are square."""
    if not len(attention):
        return []
    rows = round(math.sqrt(len(attention) * image.height / image.width))
    blocks = np.reshape(attention, (REGIONS[0], rows // REGIONS[0], REGIONS[1], -1))
    return _rounded(blocks.sum(axis=(1, 3)).ravel())


def _rounded(values: Any) -> list[float]:
    return [round(float(value), 3) for value in values]
