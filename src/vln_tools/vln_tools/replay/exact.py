"""Feeding each component the steps that it took, and comparing all that it gives."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from vln_core.component import Host
from vln_core.errors import InputError
from vln_core.graph import Node
from vln_core.messages import Abort, Message, Proposal, Start
from vln_core.mission import Command
from vln_core.policy import Decision
from vln_core.provenance import machine
from vln_core.view import Pixels
from vln_tools.output import Result, table, track
from vln_tools.replay.cast import Cast
from vln_tools.replay.compare import NEAR_TIE, difference
from vln_tools.replay.log import Log, Manifest, Said, Step

LISTED = 200  # gaps and changed decisions, at most


class NoVehicle:
    """In the place of the supervisor's own line to an aircraft."""

    def send(self, command: Command) -> None:
        pass


class Follower:
    """A policy whose history holds the action that was flown, whatever it would have chosen."""

    taken = -1

    def __init__(self, policy: Any) -> None:
        self._policy, self.reset, self.provenance = policy, policy.reset, policy.provenance

    def act(self, frames: Sequence[Pixels]) -> list[Decision]:
        view = self._policy.view
        return [self._policy.follow(view.fit(frames[0]), self.taken)]


class Understudy:
    def __init__(self, node: Node, manifest: Manifest) -> None:
        assert node.component
        self.node, self.given = node, None
        if node.name == "policy" and not node.settings.is_plugin:
            self.given = Follower(node.settings.stepper())
        brakes = node.name == "supervisor" and node.settings.link.aircraft
        component = node.component(node.settings, NoVehicle() if brakes else self.given)
        self.host, self.lost = Host(component), False
        now, then = component.provenance, manifest.provenance
        self.exact = (machine(), now.get("runtime")) == (manifest.machine, then.get("runtime"))
        self.tally = {
            "steps": 0, "divergences": 0, "near_ties": 0, "exact": self.exact,
            "same_weights": now.get("weights") == then.get("weights"),
        }  # fmt: skip


class Replay:
    def __init__(self, cast: Cast, instruction: str | None) -> None:
        self._cast, self._instruction = cast, instruction
        self.nodes: dict[str, Understudy] = {}
        self.gaps: list[str] = []
        self.decisions: list[dict[str, Any]] = []
        self.first: dict[str, Any] | None = None
        self._missions: dict[int, int] = {}

    def take(self, time: float, item: Manifest | Said | Step) -> None:
        if isinstance(item, Manifest) and (node := self._cast.node(item)):
            self.nodes[item.node] = Understudy(node, item)
        elif isinstance(item, Said) and item.kind is Start:
            self._cast.check()
            self._missions.setdefault(item.message.mission, len(self._missions) + 1)
        elif isinstance(item, Step):
            self._step(time, item)

    def _step(self, time: float, step: Step) -> None:
        if step.gap and len(self.gaps) < LISTED:
            self.gaps.append(f"{step.node} lacks {step.gap}, at {time:.2f} s")
        if not (understudy := self.nodes.get(step.node)):
            return
        message: Any = step.consumed.message if step.consumed else None
        component = understudy.host.component
        # After a gap its state is unknown, until a mission starts it afresh.
        afresh = isinstance(message, Start) and not component.always
        understudy.lost = bool(step.gap) or (understudy.lost and not afresh)
        if understudy.lost:
            return
        if afresh and self._instruction is not None:
            message = replace(message, instruction=self._instruction)
        recorded = [said.message for said in step.produced]
        if understudy.given:
            understudy.given.taken = next(
                (m.decision.action.id for m in recorded if isinstance(m, Proposal)), -1
            )
        replayed = understudy.host.step(step.now, message)
        if afresh and self._instruction is not None and replayed and isinstance(replayed[0], Abort):
            raise InputError(replayed[0].detail)
        understudy.tally["steps"] += 1
        if recorded or replayed:
            self._compare(time, step, understudy, recorded, replayed)

    def _compare(
        self, time: float, step: Step, understudy: Understudy,
        recorded: Sequence[Message], replayed: Sequence[Message],
    ) -> None:  # fmt: skip
        found = difference(recorded, replayed, understudy.exact, understudy.node.settings)
        if not found:
            return
        understudy.tally["near_ties" if found == NEAR_TIE else "divergences"] += 1
        about = [*recorded, *replayed]
        where = {
            "mission": len(self._missions),
            "decision": next((each.step + 1 for each in about if hasattr(each, "step")), None),
            "time": round(time, 3),
        }
        if found != NEAR_TIE and not self.first:
            self.first = {"node": step.node, "step": step.number, **where, "difference": found}
        match about:
            case [Proposal(decision=a), Proposal(decision=b)] if a.action.id != b.action.id:
                change = {"recorded": a.action.name, "replayed": b.action.name}
                self.decisions.append(
                    where | change | {"confidence": max(b.probabilities, default=1.0)}
                )
                del self.decisions[LISTED:]


def run(
    log: Log, changes: Mapping[str, str], checkpoint: str | None, instruction: str | None
) -> Result:
    cast = Cast(changes, checkpoint)
    replay = Replay(cast, instruction)
    for time, item in track(log, "messages"):
        replay.take(time, item)
    cast.check()
    nodes = {name: each.tally for name, each in sorted(replay.nodes.items())}
    gaps, first = log.bag.damage + replay.gaps, replay.first
    if not (steps := sum(each["steps"] for each in nodes.values())) and not gaps:
        raise InputError(f"{log.bag.path} holds no steps to replay; a drone's own bag does")
    result = {
        "ok": not (first or gaps), "steps": steps, "nodes": nodes, "divergence": first,
        "gaps": gaps, "decisions": replay.decisions, "finished": log.bag.finished,
    }  # fmt: skip
    return result, _in_words(result)


def _in_words(result: Mapping[str, Any]) -> str:
    rows = [["", "steps", "divergences", "near-ties", "compared", "weights"]]
    for name, each in result["nodes"].items():
        counts = (each[key] for key in ("steps", "divergences", "near_ties"))
        how = "exactly" if each["exact"] else "within tolerance"
        rows.append([name, *counts, how, "" if each["same_weights"] else "changed"])
    lines = [table(rows), ""]
    if changed := result["decisions"]:
        rows = [["mission", "decision", "it did", "it would have", ""]]
        for each in changed[:30]:
            rows.append(
                [
                    *(each[k] for k in ("mission", "decision", "recorded", "replayed")),
                    f"{each['confidence']:.0%}",
                ]
            )
        lines += [table(rows), ""]
    lines += [f"gap: {gap}" for gap in result["gaps"][:10]]
    if not result["finished"]:
        lines.append("The recorder did not close this bag, so the flight may have gone on.")
    if first := result["divergence"]:
        decision = f", decision {first['decision']}" if first["decision"] else ""
        where = f"mission {first['mission']}{decision}, at {first['time']:.2f} s"
        lines.append(f"first divergence: {first['node']}, {where}: {first['difference']}")
    else:
        lines.append(f"all {result['steps']:,} steps that were compared match the recording")
    return "\n".join(lines)
