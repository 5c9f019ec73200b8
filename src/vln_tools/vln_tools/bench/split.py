"""The LightVLN paper's latency split, from a recorded flight of a vehicle that teleports."""

from collections import defaultdict
from pathlib import Path

from vln_core.errors import InputError
from vln_tools.bench.rows import Row, row
from vln_tools.replay.log import Log, Step

PARTS = {"camera": "acquisition", "policy": "model", "teleporter": "setpose"}


def rows(bag: Path) -> list[Row]:
    """Communication is the rest of the cycle: four messages between nodes, and the supervisor."""
    cycles: dict[tuple[int, int], dict[str, Step]] = defaultdict(dict)
    for _, step in Log(bag):
        if isinstance(step, Step) and step.node in PARTS and step.produced:
            message = step.produced[0].message
            if hasattr(message, "step"):  # the teleporter's is the pose of the next step
                cycles[message.mission, message.step - (step.node == "teleporter")][step.node] = (
                    step
                )
    seconds: dict[str, list[float]] = defaultdict(list)
    for (mission, number), cycle in cycles.items():
        following = cycles.get((mission, number + 1), {}).get("camera")
        if following and len(cycle) == len(PARTS):
            for node, part in PARTS.items():
                seconds[part].append(cycle[node].seconds)
            busy = sum(step.seconds for step in cycle.values())
            seconds["communication"].append(following.now - cycle["camera"].now - busy)
    if not seconds:
        raise InputError(f"{bag} has no LightVLN steps with vehicle:=sim, airsim or bench")
    return [row(f"split-{part}", each, None, "") for part, each in seconds.items()]
