"""Scores as they are printed. An official figure never stands without the strict one."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from vln_core import metrics
from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.flight import Flight
from vln_core.protocols import OFFICIAL, Scores
from vln_tools.output import table
from vln_train.datasets.layout import Layout

NAMED, SCENES = 5, 16  # episodes that the text names, and scenes that it lists
_COLUMNS = {
    "episodes": ("flights", "{}"),
    "sr": ("SR", "{:.1%}"),
    "sr_interval": ("95% interval", "{0[0]:.1%} to {0[1]:.1%}"),
    "osr": ("OSR", "{:.1%}"),
    "spl": ("SPL", "{:.1%}"),
    "sst": ("SST", "{:.1%}"),
    "ndtw": ("nDTW", "{:.1%}"),
    "sdtw": ("SDTW", "{:.1%}"),
    "collision_rate": ("collisions", "{:.1%}"),
    "ne": ("NE", "{:.1f} m"),
    "vetoes": ("vetoes", "{}"),
}
_CAVEATS = {
    "openfly": "openfly needs no stop, ignores collisions, and its SPL can exceed 1",
    "aerialvln": "aerialvln ignores height in SR, OSR and NE",
    "hal13k": "hal13k stops a flight by ground truth: at a detection within 25 m of the target",
}


def official_for(layout: Layout, protocol: str) -> str:
    """The one to score by besides the strict one, if any."""
    if protocol == "strict":
        return layout.protocol
    if layout.protocol not in ("", protocol) or (protocol == "hal13k") != (layout.kind == "search"):
        fitting = layout.protocol or ("hal13k" if layout.kind == "search" else "openfly")
        raise InputError(
            f"--protocol {protocol} does not fit these episodes; use {fitting} or strict"
        )
    return protocol


def scores(
    flights: Iterable[Flight], episodes: Sequence[Episode], layout: Layout, protocol: str,
    reasons: Mapping[str, str] = {},
) -> Scores:  # fmt: skip
    """`reasons` tells, for episodes that have no flight, why not."""
    official = official_for(layout, protocol)
    report = metrics.report(flights, protocol, official)
    flown = {row["episode"] for row in report["flights"]}
    unflown = {e.id: reasons.get(e.id, "no flight") for e in episodes if e.id not in flown}
    for name in filter(None, ["strict", official]):
        summary = report[name]["summary"]
        share = summary["episodes"] / (summary["episodes"] + len(unflown))
        summary |= {"unflown": len(unflown), "sr_with_unflown": share * summary["sr"]}
    notes = [_CAVEATS[official]] if official else []
    if report["strict"]["summary"]["sr_is_upper_bound"]:
        notes.append("without a scene collisions are unknown, so strict SR is an upper bound")
    if unflown:
        named = "; ".join(f"{name} ({why})" for name, why in list(unflown.items())[:NAMED])
        named += "; --json names them all" * (len(unflown) > NAMED)
        notes.append(
            f"{len(unflown)} of {len(episodes)} episodes have no flight; as failures they would "
            f"make SR {report['summary']['sr_with_unflown']:.1%}: {named}"
        )
    return {"version": 1, "dataset": layout.name, **report, "unflown": unflown, "notes": notes}


def describe(report: Scores, controls: Mapping[str, Scores] = {}) -> str:
    protocols = sorted({"strict", *OFFICIAL} & report.keys(), key=report["protocol"].__ne__)
    blocks = []
    for protocol in protocols:
        view = report[protocol]
        listed = report["dataset"] != "towns" and 1 < len(view["scenes"]) <= SCENES
        groups = {
            "all": view["summary"],
            **view.get("kinds", {}),
            **(view["scenes"] if listed else {}),
        }
        groups |= {name: each[protocol]["summary"] for name, each in controls.items()}
        blocks.append(summary_table(protocol, groups | {"always stop": view["always_stop"]}))
    summary = report["summary"]
    lines = [f"{key}: " + ", ".join(f"{n} × {name}" for name, n in summary[key].items())
             for key in ("endings", "actions") if summary[key]]  # fmt: skip
    if summary["immediate_stops"]:
        lines.append(f"{summary['immediate_stops']} flights stopped at once")
    return "\n\n".join([*blocks, "\n".join([*lines, *report["notes"]])])


def summary_table(heading: str, groups: Mapping[str, Any]) -> str:
    first = next(iter(groups.values()))
    shown = {key: column for key, column in _COLUMNS.items() if first.get(key) is not None}
    rows = [[heading, *(title for title, _ in shown.values())]]
    for name, summary in groups.items():
        cells = ((form, summary[key]) for key, (_, form) in shown.items())
        rows.append([name, *("" if value is None else form.format(value) for form, value in cells)])
    return table(rows)
