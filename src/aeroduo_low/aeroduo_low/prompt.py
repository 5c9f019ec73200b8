"""The few words of an instruction that say what the target looks like."""

import re

from vln_core.briefing import parts

_BESIDE = "beside|near|by|behind|under|opposite|next to|close to|foot of|front of"
_NOT_A_THING = "target|goal|bearing|heading|compass|direction|distance|north|south|east|west|foot"
_ENDS_IT = f"{_BESIDE}|standing|parked|located|at|on|in|to|that|which|is|and|find|look|there"
_PHRASE = re.compile(
    rf"(?P<beside>\b(?:{_BESIDE})\s+)?\b(?:the|an?)\s+(?!(?:{_NOT_A_THING}){{1,2}}\b)"
    rf"(?P<thing>\w[\w\s'-]*?)(?=\s+(?:{_ENDS_IT})\b|\s*[^\w\s'-]|\s*$)"
)


def prompt(instruction: str) -> str:
    """The first thing that is named, other than as what the target stands beside."""
    text = " ".join(parts(instruction)[1].lower().split())
    return next((match["thing"] for match in _PHRASE.finditer(text) if not match["beside"]), text)
