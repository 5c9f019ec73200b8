"""A miniature of a dataset, rendered from towns, to try the whole workflow on without downloads."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from vln_core.errors import InputError
from vln_core.files import atomic
from vln_sim.routes import route
from vln_sim.searches import search
from vln_sim.town import FIRST_UNSEEN, search_town, share_out, town
from vln_tools.data import writers
from vln_tools.output import Result, track


def run(
    name: str, seeds: range, counts: dict[str, int], legs: int, parquet: bool, out: Path
) -> Result:
    """`counts` has each split's episodes. The splits share their towns, as Test-Seen does."""
    if seeds[-1] >= FIRST_UNSEEN:
        raise InputError(f"it has a training split, so take towns below {FIRST_UNSEEN}")
    write: Callable[..., Any] = getattr(writers, f"write_{name}")
    write = partial(write, parquet=parquet) if name == "openfly" else write
    build, make = (
        (search_town, search) if name == "hal13k" else (town, partial(route, most_legs=legs))
    )
    scenes, sizes, first = {}, {}, 0
    with atomic(out) as draft:
        draft.mkdir()
        for split, count in counts.items():
            records: list[Any] = []
            for seed, number in track(share_out(seeds, count), split, count):
                scene = build(seed)
                scenes[writers.scene_name(name, scene.name)] = f"town-{seed}"
                records += filter(None, [write(scene, make(scene, first + number), draft)])
            content = {"episodes": records} if name == "aerialvln" else records
            (draft / f"{split}.json").write_text(json.dumps(content), encoding="utf-8")
            sizes[split], first = len(records), first + count
        table = "".join(f"{scene}: {address}\n" for scene, address in scenes.items())
        (draft / "scenes.yaml").write_text(table, encoding="utf-8")
    listed = ", ".join(f"{split}.json with {size} episodes" for split, size in sizes.items())
    return {"out": str(out), **sizes}, f"{out}: {listed}, and scenes.yaml"
