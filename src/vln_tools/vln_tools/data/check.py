"""What a dataset holds, and what is wrong with it."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from aeroduo_high.bearing import stated_yaw
from vln_core import paths
from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.images import opened, read_image
from vln_core.protocols import SUCCESS_RADIUS
from vln_tools.output import Result, track
from vln_train.datasets import hal13k, refcoco
from vln_train.datasets.dataset import READERS, Dataset
from vln_train.datasets.layout import Labelled
from vln_train.team import Team, ahead

NAMED, SHOWN = 1000, 10  # problems, in JSON and in text
STRAY = 0.01  # metres between a replayed pose and a stored one
ASKEW = 45.0  # degrees between a stated bearing and the true one


@dataclass
class _Found:
    """In one episode, or summed over them."""

    counts: Counter[str] = field(default_factory=Counter)
    actions: Counter[int] = field(default_factory=Counter)
    scenes: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    metres: float = 0.0

    def add(self, other: "_Found") -> None:
        for name in "counts", "actions", "scenes":
            getattr(self, name).update(getattr(other, name))
        self.counts["problems"] += len(other.problems)
        self.problems += other.problems[: NAMED - len(self.problems)]
        self.metres += other.metres


def run(path: Path, root: Path | None, pictures: str) -> Result:
    """`pictures` is whole, headers or none: how much of each to read."""
    look, total = {"whole": read_image, "headers": _glance, "none": None}[pictures], _Found()
    if path.is_dir() and refcoco.is_refcoco(path):
        name, found = (
            "refcoco",
            ahead(lambda r: _referral(r, look), refcoco.read(path), Team().threads),
        )
    else:
        dataset = Dataset(path, root)
        found = ahead(
            lambda entry: _episode(dataset, entry, look), dataset.entries(), Team().threads
        )
        name = dataset.layout.name
    for each in track(found, "episodes"):
        total.add(each)
    counts, problems = {"episodes": 0, **total.counts}, total.counts["problems"]
    result: dict[str, Any] = {"dataset": name, "ok": not problems, **counts}
    lines = [
        f"{name}: "
        + ", ".join(f"{n} {what}" for what, n in counts.items() if n or what == "problems")
    ]
    if total.metres:
        result["mean_path"] = total.metres / counts["episodes"]
        lines.append(f"mean path: {result['mean_path']:.0f} m")
    for title, tally in ("scenes", total.scenes), ("actions", total.actions):
        result[title] = {str(key): tally[key] for key in sorted(tally)}  # type: ignore[index]
        lines += [
            f"{title}: " + ", ".join(f"{n} × {key}" for key, n in result[title].items())
        ] * bool(tally)
    lines += total.problems[:SHOWN] + [f"and {problems - SHOWN} more; see --json"] * (
        problems > SHOWN
    )
    return result | {"named": total.problems}, "\n".join(lines)


Look = Callable[[Path | IO[bytes], object], object] | None


def _episode(dataset: Dataset, episode: Episode | InputError, look: Look) -> _Found:
    if isinstance(episode, InputError):
        return _Found(Counter(["unreadable"]), problems=[str(episode)])
    found = _Found(
        Counter(["episodes"]), scenes=Counter([episode.scene]), metres=paths.length(episode.course)
    )
    if math.dist(episode.start.position, episode.goal) <= SUCCESS_RADIUS:
        found.counts["that start at their goal"] += 1
    try:
        if not any(map(str.isalnum, episode.instruction)):
            raise InputError("it has no instruction")
        if isinstance(episode, Labelled):
            _route(dataset, episode, look, found)
        elif isinstance(episode, hal13k.Sought):
            _search(episode, look, found)
    except InputError as error:
        found.problems.append(str(dataset.fault(episode.id, error)))
    return found


def _route(dataset: Dataset, episode: Labelled, look: Look, found: _Found) -> None:
    if episode.flaw:
        raise InputError(episode.flaw)
    found.actions.update(episode.actions)
    found.counts.update(
        {"steps": len(episode.actions), "with the camera pitched": episode.pitch > 0}
    )
    found.counts["longer than the step limit"] += len(episode.actions) > dataset.layout.max_steps
    if (metres := READERS[dataset.layout.name].stray(episode)) > STRAY:
        found.problems.append(
            str(dataset.fault(episode.id, f"its actions stray {metres:.2f} m from its poses"))
        )
    for picture in dataset.pictures(episode) if look else ():
        found.counts["pictures"] += bool(look and look(*picture) is not None)


def _search(episode: hal13k.Sought, look: Look, found: _Found) -> None:
    stated = episode.start._replace(yaw=stated_yaw(episode.instruction))
    if (error := abs(math.degrees(stated.bearing(*episode.goal[:2])))) > ASKEW:
        raise InputError(f"as we read its bearing, it is {error:.0f}° off the target's")
    for moment in hal13k.moments(episode) if look else ():
        if look is read_image:
            hal13k.shot(episode, moment)
        else:
            hal13k.high_position(episode, moment)
            for kind in hal13k.PICTURES, hal13k.DEPTHS:
                _glance(episode.folder / kind / f"{moment}.png")
        found.counts["pictures"] += 1


def _referral(referral: refcoco.Referral, look: Look) -> _Found:
    found = _Found(Counter({"referrals": 1, "phrases": len(referral.phrases)}))
    try:
        if look:
            look(referral.picture, None)
    except InputError as error:
        found.problems.append(str(error))
    return found


def _glance(file: Path | IO[bytes], name: object = None) -> object:
    with opened(file, name) as image:
        return image.size
