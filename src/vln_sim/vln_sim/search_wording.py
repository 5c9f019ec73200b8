"""Search instructions: a rough bearing, what the target looks like, and what it stands beside."""

from random import Random

from vln_sim import wording
from vln_sim.objects import HELD_OUT, GroundObject

_KINDS = {
    "car": "(car|car|saloon|sedan)",
    "truck": "(truck|truck|lorry|flatbed)",
    "bus": "(bus|bus|coach)",
    "container": "(container|shipping container|cargo container)",
    "tent": "(tent|tent|marquee)",
    "tanker": "(tanker|tanker|fuel tanker)",
    "helicopter": "(helicopter|helicopter|chopper)",
    "kiosk": "(kiosk|kiosk|stall|gazebo)",
    "boat": "(boat|motorboat)",
    "tractor": "tractor",
}
_COMPASS = [
    "north",
    "north-east",
    "east",
    "south-east",
    "south",
    "south-west",
    "west",
    "north-west",
]
_BESIDE = "(beside|next to|near|by|close to|standing beside|at the foot of)"
_BEARING = (
    "(on a bearing of {degrees} degrees|at bearing {degrees}|at a heading of {degrees}°"
    "|to the {compass}, at about {degrees} degrees|roughly {compass}, bearing {degrees})"
)
_SENTENCES = [
    "(find|look for|search for|locate|fly to|go to) the {target}(. it is|. it lies|,) {bearing}.",
    "(the|your) target (is|lies) {bearing}. (it is a|look for a|find the) {target}.",
    "(somewhere |){bearing} (there is|you will find|stands) a {target}. (find it|stop there).",
]


def appearance(thing: GroundObject, random: Random) -> str:
    return wording.choose(f"{wording.COLOUR_WORDS[thing.colour]} {_KINDS[thing.kind]}", random)


def target(thing: GroundObject, random: Random) -> str:
    if not thing.beside:
        return appearance(thing, random)
    beside = wording.choose(_BESIDE, random)
    return f"{appearance(thing, random)} {beside} the {wording.name(thing.beside, random)}"


def describe(thing: GroundObject, degrees: int, random: Random) -> str:
    """`degrees` is a compass bearing: clockwise from north."""
    bearing = _BEARING.format(degrees=degrees, compass=_COMPASS[round(degrees / 45) % 8])
    text = random.choice(_SENTENCES).format(target=target(thing, random), bearing=bearing)
    return wording.typed(wording.choose(text, random), random)


def appearances() -> list[str]:
    """The words for colours and kinds. The held-out kinds' names are not among them."""
    known = [words for kind, words in _KINDS.items() if kind not in HELD_OUT]
    return wording.words_in([*known, *wording.COLOUR_WORDS.values()])


def vocabulary() -> list[str]:
    """Every word that training may show."""
    return wording.words_in(
        [*appearances(), *_COMPASS, *_SENTENCES, _BESIDE, _BEARING, *wording.NAMING]
    )
