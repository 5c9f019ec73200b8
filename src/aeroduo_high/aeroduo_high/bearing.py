"""The direction that an instruction gives."""

import math
import re

from vln_core.errors import InputError

_NUMBER = r"(\d{1,3}(?:\.\d+)?)"
_STATED = re.compile(
    rf"\b(?:bearing|heading)\W+(?:of\s+|is\s+)?(?:about\s+)?{_NUMBER}\b|\b{_NUMBER}\s*(?:°|deg)"
)
# HaL-13k's form. "30 degrees north by east" is taken as 30° from north, towards east.
_QUADRANT = re.compile(rf"(?<![-−\d.]){_NUMBER} degrees (north|south) by (east|west)\b")
_NAMED = re.compile(r"\b(north|south)[\s-]*(east|west)?\b|\b(east|west)\b")
_EAST, _NORTH = {"east": 1, "west": -1}, {"north": 1, "south": -1}
# A negative angle, or one measured from another compass point, would be misread.
_OTHER_CONVENTION = re.compile(
    r"(?<!\w)[-−]\d|\b(north|south|east|west) (of|by) (north|south|east|west)"
)


def stated_yaw(instruction: str) -> float:
    """From degrees clockwise from north, or failing that a compass point, to a yaw."""
    text = instruction.lower()
    if match := _QUADRANT.search(text):
        angle = math.radians(float(match[1]))
        return math.atan2(_NORTH[match[2]] * math.cos(angle), _EAST[match[3]] * math.sin(angle))
    degrees = {float(match[1] or match[2]) for match in _STATED.finditer(text)}
    yaws = {math.radians(90 - each) for each in degrees} or {
        math.atan2(_NORTH.get(match[1], 0), _EAST.get(match[2] or match[3], 0))
        for match in _NAMED.finditer(text)
    }
    if not yaws:
        raise InputError("say which way the target lies, as in 'bearing 60' or 'to the north-east'")
    if len(yaws) > 1 or max(degrees, default=0) > 360 or _OTHER_CONVENTION.search(text):
        raise InputError("give one bearing, from 0 to 360 degrees clockwise from north")
    return yaws.pop()
