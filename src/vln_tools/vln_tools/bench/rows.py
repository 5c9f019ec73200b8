"""Runs benchmarks by name, and lays out their rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vln_tools.output import Result, table

Row = dict[str, Any]


def row(name: str, seconds: Sequence[float], peer: float, peer_name: str) -> Row:
    """`peer` is in seconds too."""
    median, slow = 1000 * np.percentile(seconds, [50, 99])
    return {
        "name": name,
        "ours": median,
        "ours_p99": slow,
        "peer": 1000 * peer,
        "peer_name": peer_name,
        "unit": "ms",
        "speedup": 1000 * peer / median,
    }


def run(names: Sequence[str], presets: Sequence[str]) -> Result:
    rows = []
    if "loop" in names:
        from vln_tools.bench import loop

        rows += loop.rows()
    if "policy" in names:
        from vln_tools.bench import policy

        rows += policy.rows(presets)
    lines = [
        [each["name"], *(f"{each[key]:.2f}" for key in ("ours", "ours_p99", "peer")),
         f"{each['speedup']:.2f}×", each["peer_name"]]
        for each in rows
    ]  # fmt: skip
    return {"rows": rows}, table([["ms", "ours", "99%", "peer", "speed-up", ""], *lines])
