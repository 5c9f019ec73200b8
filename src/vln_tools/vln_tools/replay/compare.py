"""Whether a replayed step gave what the recorded one did."""

import dataclasses
import math
from collections.abc import Sequence
from enum import Enum
from typing import Any

import numpy as np

from vln_core import policy
from vln_core.actions import space_of
from vln_core.messages import Message, Proposal
from vln_core.search_messages import Detection

# On another processor, device or precision. Metres and probabilities alike may differ by this.
ABSOLUTE, RELATIVE = 0.05, 0.02
CELLS = 0.01  # the share of a map's cells that may differ by more
NEAR_TIE = "a near-tie"


def difference(
    recorded: Sequence[Message], replayed: Sequence[Message], exact: bool, settings: Any
) -> str:
    """The first, in words; or `NEAR_TIE`, or nothing."""
    if not exact and _is_near_tie(recorded, replayed, settings):
        return NEAR_TIE
    before, after = (
        [type(each).__name__.lower() for each in side] for side in (recorded, replayed)
    )
    if before != after:
        return f"gave {', '.join(after) or 'nothing'}, and not {', '.join(before) or 'nothing'}"
    found = (_differs(n, a, b, exact) for n, a, b in zip(before, recorded, replayed, strict=True))
    return next(filter(None, found), "")


def _is_near_tie(recorded: Sequence[Message], replayed: Sequence[Message], settings: Any) -> bool:
    match [*recorded, *replayed]:
        case [Proposal(decision=a), Proposal(decision=b)] if a.action.id != b.action.id:
            space = space_of(a.action) or space_of(b.action) or ()
            chances = dict(zip((action.id for action in space), a.probabilities, strict=False))
            return (
                bool(chances)
                and abs(chances[a.action.id] - chances[b.action.id]) <= policy.NEAR_TIE
            )
        case [Detection(score=score)]:
            return bool(abs(score - settings.threshold) <= ABSOLUTE)
        case [Detection() as first, Detection() as second]:  # two places that match alike
            elsewhere = math.dist(first.box, second.box) > ABSOLUTE
            return elsewhere and abs(first.score - second.score) <= ABSOLUTE
    return False


def _differs(name: str, a: Any, b: Any, exact: bool) -> str:
    if isinstance(a, np.ndarray) or (
        isinstance(a, list | tuple) and not hasattr(a, "_fields") and _numbers(a)
    ):
        return _arrays_differ(name, np.asarray(a), np.asarray(b), exact)
    if dataclasses.is_dataclass(a) or hasattr(a, "_fields"):
        if type(a) is not type(b):
            return f"{name} is {type(b).__name__}, and not {type(a).__name__}"
        pairs = ((key, getattr(a, key), getattr(b, key)) for key in _compared(a, b))
        return next(filter(None, (_differs(f"{name}.{k}", x, y, exact) for k, x, y in pairs)), "")
    if isinstance(a, float):
        return _arrays_differ(name, np.asarray(a), np.asarray(b), exact)
    x, y = (each.value if isinstance(each, Enum) else each for each in (a, b))
    return "" if x == y else f"{name} is {y!r}, and not {x!r}"


def _compared(a: Any, b: Any) -> list[str]:
    if type(a).__name__ == "Action":
        return ["name"]  # a bag keeps its motion in the command
    names = list(getattr(a, "_fields", None) or vars(a))
    # A node's clock and its graph's mark are not the component's doing.
    ignored = ["seconds"] * isinstance(a, Proposal)
    ignored += ["mission"] * (isinstance(a, Message) and not (a.mission and b.mission))
    return [name for name in names if name not in ignored]


def _numbers(values: Sequence[Any]) -> bool:
    return not values or isinstance(values[0], int | float | tuple)


def _arrays_differ(name: str, a: np.ndarray, b: np.ndarray, exact: bool) -> str:
    if a.shape != b.shape:
        return f"{name} has the shape {b.shape}, and not {a.shape}"
    same = (a == b) | (a == b.astype(np.float32)) | ((a != a) & (b != b))  # some fields are float32
    if not exact:
        same |= np.isclose(a, b, RELATIVE, ABSOLUTE)
    if same.all() or (not exact and a.size > 1 / CELLS and same.mean() >= 1 - CELLS):
        return ""
    worst = np.argmax(np.where(same, -1, np.nan_to_num(abs(a.astype(float) - b), nan=np.inf)))
    place = f"[{', '.join(map(str, np.unravel_index(worst, a.shape)))}]" * bool(a.ndim)
    return f"{name}{place} is {b.flat[worst]:.9g}, and not {a.flat[worst]:.9g}"
