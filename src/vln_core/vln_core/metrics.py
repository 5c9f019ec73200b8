"""Many flights' scores, summed up: overall, by scene and by kind, beside stopping at once."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vln_core.actions import STOP
from vln_core.episode import Episode
from vln_core.flight import Flight
from vln_core.mission import Ending
from vln_core.protocols import OFFICIAL, Scores, strict

_MEANS = {"success": "sr", "oracle_success": "osr"} | {
    name: name for name in ("spl", "sst", "ndtw", "sdtw", "ne")
}


class _Scored(NamedTuple):
    episode: Episode
    actions: NDArray[np.int8]
    checked: bool
    rows: dict[str, Scores]  # by protocol


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a rate."""
    z = 1.959964
    centre, scale = successes + z * z / 2, trials + z * z
    spread = z * math.sqrt(successes * (1 - successes / trials) + z * z / 4)
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


def report(flights: Iterable[Flight], protocol: str = "strict", official: str = "") -> Scores:
    """By `protocol`; and under their own names, by the strict and the official one."""
    scored = [_score(flight, official) for flight in flights]
    flown = {each.episode.id: each.episode for each in scored}.values()
    idle = [_score(_stopped_at_once(episode), official) for episode in flown]
    sections: dict[str, dict[str, list[_Scored]]] = defaultdict(lambda: defaultdict(list))
    for each in scored:
        sections["scenes"][each.episode.scene].append(each)
        if kind := each.episode.kind:
            sections["kinds"][kind].append(each)
    summaries = {
        section: {name: _summarise(group) for name, group in groups.items()}
        for section, groups in sections.items()
    }
    whole, baseline = _summarise(scored), _summarise(idle)
    views = {
        name: {"summary": whole[name], "always_stop": baseline[name]}
        | {key: {group: s[name] for group, s in part.items()} for key, part in summaries.items()}
        for name in whole
    }
    rows = [each.rows[protocol] for each in scored]
    return {"protocol": protocol, **views[protocol], **views, "flights": rows}


def _score(flight: Flight, official: str) -> _Scored:
    rows = {"strict": (own := strict(flight))}
    if official:
        rows[official] = {"episode": own["episode"], **OFFICIAL[official](flight), "strict": own}
    return _Scored(flight.episode, flight.actions.astype(np.int8), flight.checked, rows)


def _stopped_at_once(episode: Episode) -> Flight:
    return Flight(episode, np.array([episode.start.position]), Ending.STOPPED, np.array([STOP.id]))


def _summarise(scored: Sequence[_Scored]) -> dict[str, Scores]:
    """By each protocol. What happened is the same in all."""
    own = [each.rows["strict"] for each in scored]
    endings, checked = Counter(map(itemgetter("ending"), own)), all(e.checked for e in scored)
    counts = np.bincount(np.concatenate([each.actions for each in scored]).view(np.uint8))
    ids = counts.nonzero()[0].astype(np.int8).tolist()
    facts = {
        "collision_rate": endings[Ending.COLLISION.value] / len(own) if checked else None,
        "vetoes": sum(map(itemgetter("vetoes"), own)),
        "immediate_stops": sum(len(e.actions) == 1 and not e.actions.any() for e in scored),
        "endings": dict(endings.most_common()),
        "actions": {str(action): int(counts[action % 256]) for action in sorted(ids)},
    }
    summaries = {}
    for protocol, first in scored[0].rows.items():
        rows = [each.rows[protocol] for each in scored]
        sums = {
            name: math.fsum(map(itemgetter(k), rows)) for k, name in _MEANS.items() if k in first
        }
        summaries[protocol] = {
            "episodes": len(rows),
            **{name: total / len(rows) for name, total in sums.items()},
            "sr_interval": wilson(round(sums["sr"]), len(rows)),
            "osr_interval": wilson(round(sums["osr"]), len(rows)),
            **facts,
        }
    summaries["strict"]["sr_is_upper_bound"] = not checked
    return summaries
