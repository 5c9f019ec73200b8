"""`vln episodes`."""

import re
from pathlib import Path
from statistics import median

from vln_core.episode import write_episodes
from vln_core.errors import InputError
from vln_core.files import refuse_to_overwrite
from vln_core.paths import length
from vln_sim.routes import routes
from vln_sim.searches import searches
from vln_tools.output import Result, track


def seeds_of(towns: str) -> range:
    match = re.fullmatch(r"\s*(\d{1,10})\s*(?:[-–]\s*(\d{1,10})\s*)?", towns)
    if not match or not (seeds := range(int(match[1]), int(match[2] or match[1]) + 1)):
        raise InputError(f"--towns takes a seed or a rising range such as 0-99, not '{towns}'")
    return seeds


def generate(kind: str, towns: str, count: int, out: Path, force: bool) -> Result:
    seeds = seeds_of(towns)
    if out.is_dir():
        raise InputError(f"--out {out} is a folder; name a file")
    refuse_to_overwrite(out, force)
    episodes = list(
        track((routes if kind == "route" else searches)(seeds, count), "episodes", count)
    )
    write_episodes(out, episodes)
    path = median(length(episode.course) for episode in episodes)
    scenes = len({episode.scene for episode in episodes})
    result = {"episodes": count, "towns": scenes, "median_path": path, "out": str(out)}
    return result, f"{count} episodes in {scenes} towns, with a median path of {path:.0f} m: {out}"
