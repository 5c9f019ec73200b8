"""The whole campaign, as rows."""

from collections import Counter
from collections.abc import Iterable
from functools import partial

from aeroduo.graph import Dual
from lightvln_node.graph import Hil
from vln_core.processes import in_parallel
from vln_tools.bench.faults import flights, nodes
from vln_tools.bench.faults.flights import Verdict
from vln_tools.bench.faults.judge import DEADLINE
from vln_tools.bench.rows import Row, row, tally
from vln_tools.output import note, track

FULL = 1000


def rows(count: int, jobs: int) -> list[Row]:
    ours, peer = (
        list(
            track(in_parallel(partial(flights.fly, supervised=on), range(count), jobs), name, count)
        )
        for on, name in [(True, "supervised"), (False, "bypassed")]
    )
    note(f"{count} flights: {_count(ours)} violations, and {_count(peer)} with no supervisor")
    for seed, verdict in enumerate(ours):
        for violation in verdict.violations:
            note(f"seed {seed}: {violation} after {verdict.fault}")
    short, aircraft = count < FULL, {"vehicle": "dji", "device": "cpu"}
    systems = [Hil.embedded(aircraft)] + [Dual.embedded(aircraft)] * (not short)
    struck = [each for system in systems for each in track(nodes.verdicts(system, short), "nodes")]
    fields = {
        "flown": {"flights": count, "metres": round(sum(each.metres for each in ours))}
        | {"kinds of fault": len({each.fault for each in ours}), "nodes struck": len(struck)},
        "ours": Counter(f"{kind} after {v.fault}" for v in ours + struck for kind in v.violations),
        "bypassed": Counter(kind for each in peer for kind in each.violations),
    }
    headline = tally("faults", _count(ours + struck), "violations", _count(peer), "no supervisor")
    return [
        headline | {"fields": {name: counts for name, counts in fields.items() if counts}},
        *_reactions("faults-braking", ours),
        *_reactions("faults-braking-nodes", struck),
    ]


def _count(verdicts: Iterable[Verdict]) -> int:
    return sum(len(verdict.violations) for verdict in verdicts)


def _reactions(name: str, verdicts: Iterable[Verdict]) -> list[Row]:
    seconds = [each.reaction for each in verdicts if each.reaction is not None]
    if not seconds:
        return []
    slowest = f"the limit; our slowest of {len(seconds)} was {1000 * max(seconds):.0f}"
    return [row(name, seconds, DEADLINE, slowest) | {"speedup": None}]
