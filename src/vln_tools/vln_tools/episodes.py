"""`vln episodes`."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median

from vln_core.episode import Episode, write_episodes
from vln_core.errors import InputError
from vln_core.files import atomic, refuse_to_overwrite
from vln_core.paths import length
from vln_core.tables import read_table
from vln_sim.quotas import read_quotas, shared_out
from vln_sim.routes import routes
from vln_sim.scenes import name_site, scene_of, site
from vln_sim.searches import search, searches
from vln_sim.wording import describe, nameless
from vln_tools.output import Result, folder_to_replace, track

OPENFLY_LIST = "episodes.json"
EXPORTED = ".exported"  # marks a folder that --force may replace; the list's name is too common


def seeds_of(towns: str) -> range:
    match = re.fullmatch(r"\s*(\d{1,10})\s*(?:[-–]\s*(\d{1,10})\s*)?", towns)
    if not match or not (seeds := range(int(match[1]), int(match[2] or match[1]) + 1)):
        raise InputError(f"--towns takes a seed or a rising range such as 0-99, not '{towns}'")
    return seeds


@dataclass
class Order:
    kind: str
    count: int
    towns: str
    scene: Path | None = None
    landmarks: Path | None = None
    quotas: Sequence[str] = ()
    hide_names: bool = False
    _shares: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def write(self, out: Path, wording: Path | None, openfly: Path | None, force: bool) -> Result:
        if out.is_dir():
            raise InputError(f"--out {out} is a folder; name a file")
        refuse_to_overwrite(out, force)
        if openfly:
            folder_to_replace(openfly, force, EXPORTED)
        texts = _read_wording(wording) if wording else {}
        episodes = [_reworded(e, texts) for e in track(self._episodes(), "episodes", self.count)]
        if texts:
            raise InputError(f"{wording} names '{next(iter(texts))}', which is not an episode here")
        if openfly:
            _export(episodes, openfly)
        write_episodes(out, episodes)
        path, towns = median(length(e.course) for e in episodes), len({e.scene for e in episodes})
        where = (
            {"scene": episodes[0].scene, "shares": self._shares} if self.scene else {"towns": towns}
        )
        lines = [
            f"by {facet}: " + ", ".join(f"{n} {name}" for name, n in counts.most_common())
            for facet, counts in self._shares.items()
        ]
        lines.append(
            f"{self.count} episodes in {where.get('scene') or f'{towns} towns'}, "
            f"with a median path of {path:.0f} m: {out}"
        )
        return {"episodes": self.count, **where, "median_path": path, "out": str(out)}, "\n".join(
            lines
        )

    def _episodes(self) -> Iterator[Episode]:
        if not self.scene:
            seeds, words = seeds_of(self.towns), nameless if self.hide_names else describe
            make = partial(routes, describe=words) if self.kind == "route" else searches
            yield from make(seeds, self.count)
            return
        scene = site(name := name_site(self.scene, self.landmarks), self.kind)
        if self.kind == "search":
            yield from (
                search(scene, n).model_copy(update={"site": name}) for n in range(self.count)
            )
            return
        for episode, facets in shared_out(scene, self.count, read_quotas(self.quotas, scene)):
            for facet, found in facets.items():
                self._shares[facet][found] += 1
            yield episode.model_copy(update={"site": name})


def _read_wording(file: Path) -> dict[str, str]:
    texts = {}
    for source, row in read_table(file, ("episode", "instruction")):
        if row["episode"] in texts:
            raise InputError(f"{source}: '{row['episode']}' has an instruction already")
        texts[row["episode"]] = row["instruction"]
    return texts


def _reworded(episode: Episode, texts: dict[str, str]) -> Episode:
    """Which of the new words name each landmark is not known."""
    if episode.id not in texts:
        return episode
    legs = [leg.model_copy(update={"words": (0, 0)}) for leg in episode.legs]
    return episode.model_copy(update={"instruction": texts.pop(episode.id), "legs": legs})


def _export(episodes: Sequence[Episode], out: Path) -> None:
    from vln_tools.data.writers import write_openfly

    with atomic(out) as draft:
        records = [write_openfly(scene_of(e), e, draft) for e in track(episodes, "pictures")]
        (draft / OPENFLY_LIST).write_text(json.dumps(records), encoding="utf-8")
        (draft / EXPORTED).touch()
