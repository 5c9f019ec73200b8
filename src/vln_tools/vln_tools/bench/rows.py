"""Timing, and the rows that benchmarks give."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from vln_tools.output import Result, table

Row = dict[str, Any]
_FACTS = {
    "cells": "{} cells",
    "peak_mb": "{:.0f} MB at most",
    "gflop": "{:.3g} GFLOP",
    "start_up_s": "{:.1f} s to start",
    "cosine": "features within a cosine of {:.4f} of float32's",
    "peak_gb": "{:.1f} GB at most",
    "hours": "{:.1f} hours for the whole stage",
}


def timed(
    call: Callable[..., object], seconds: float = 3.0, runs: int = 5, warm_up: int = 2
) -> list[float]:
    """Each call's time, for at least that long and that often."""
    times: list[float] = []
    total = 0.0
    while len(times) < warm_up + runs or total < seconds:
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
        total += times[-1] * (len(times) > warm_up)
    return times[warm_up:]


def row(name: str, seconds: Sequence[float], peer: float | None, peer_name: str) -> Row:
    """`peer` is in seconds too."""
    median, slow = 1000 * np.percentile(seconds, [50, 99])
    return {
        "name": name,
        "ours": median,
        "ours_p99": slow,
        "peer": peer and 1000 * peer,
        "peer_name": peer_name,
        "unit": "ms",
        "speedup": peer and 1000 * peer / median,
    }


def tally(name: str, ours: float, unit: str, peer: float | None = None, peer_name: str = "") -> Row:
    """A row that is no time."""
    return {
        "name": name,
        "ours": ours,
        "peer": peer,
        "peer_name": peer_name,
        "unit": unit,
        "speedup": None,
    }


def present(rows: Sequence[Row]) -> Result:
    lines, notes = [["", "ours", "99%", "peer", "unit", "speed-up", ""]], []
    for each in rows:
        keys = "ours", "ours_p99", "peer", "unit", "speedup"
        cells = (each.get(key) for key in keys)
        figures = (f"{x:.2f}" if isinstance(x, float) else "" if x is None else x for x in cells)
        lines.append([each["name"], *figures, each["peer_name"]])
        if facts := [form.format(each[key]) for key, form in _FACTS.items() if key in each]:
            notes.append(f"{each['name']}: {', '.join(facts)}")
        for name, counts in each.get("fields", {}).items():
            notes.append(f"{name}: " + ", ".join(f"{n} {ending}" for ending, n in counts.items()))
    return {"rows": rows}, "\n".join([table(lines), *notes])
