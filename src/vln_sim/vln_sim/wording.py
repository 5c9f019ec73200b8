"""Instructions in varied English: the words, the sentence shapes and the writer's habits.

A phrase holds choices as `(one|another|)`, and slots as `{name}`.
"""

import re
from collections.abc import Callable, Sequence
from itertools import permutations
from random import Random
from typing import NamedTuple

from vln_core.sites import Place
from vln_sim.landmarks import Mark


class Stage(NamedTuple):
    """One leg, as a person would think of it."""

    landmark: Mark
    turns: int  # of 30° to the left; negative to the right
    rise: float
    in_view: bool  # before turning

    @property
    def sharpness(self) -> int:
        """0 is no turn, 1 a slight one, 2 a plain one, 4 a sharp one, and 5 turns round."""
        return {3: 2, 6: 5}.get(abs(self.turns), abs(self.turns))

    @property
    def side(self) -> str:
        return "left" if self.turns > 0 else "right"


Describe = Callable[[list[Stage], Random], tuple[str, list[tuple[int, int]]]]


KIND_WORDS = {
    "arch": "(arch|arch|archway|gate|gateway|triumphal arch)",
    "castle": "(castle|castle|fortress|fort|citadel|palace)",
    "church": "(church|church|chapel|cathedral|steeple)",
    "dome": "(dome|dome|domed building|observatory|rotunda|domed hall)",
    "factory": "(factory|factory|power plant|power station|industrial building"
    "|chimneys|smokestacks)",
    "lighthouse": "(lighthouse|lighthouse|beacon|striped tower|light house)",
    "pagoda": "(pagoda|pagoda|temple|shrine|tiered tower)",
    "pyramid": "(pyramid|pyramid|triangular building|pyramid-shaped building)",
    "silos": "(silos|silos|silo|grain silos|storage tanks|granary)",
    "skyscraper": "(skyscraper|skyscraper|high-rise|office tower|tower block|high-rise building)",
    "water tower": "(water tower|water tower|water tank|raised tank|watertower)",
    "windmill": "(windmill|windmill|mill|wind turbine|wind mill)",
}
_FEATURES = {
    "arch": "(four pillars|a flat top|an open middle)",
    "castle": "(four turrets|corner towers|thick walls)",
    "church": "(a pointed spire|a cross on top|a bell tower)",
    "dome": "(a round roof|a curved top|a wide base)",
    "factory": "(three stacks|a low hall|a flat roof)",
    "lighthouse": "(dark stripes|a lantern on top|dark bands)",
    "pagoda": "(stacked roofs|several tiers|wide eaves)",
    "pyramid": "(sloping sides|a sharp tip|a square base)",
    "silos": "(rounded tops|three cylinders|smooth walls)",
    "skyscraper": "(many windows|numerous floors|an antenna|rectangular windows)",
    "water tower": "(thin legs|a round tank|four legs)",
    "windmill": "(crossed sails|long blades|wide sails)",
}
COLOUR_WORDS = {
    "red": "(red|red|red|crimson|scarlet)",
    "orange": "(orange|orange|orange|amber)",
    "yellow": "(yellow|yellow|yellow|golden|gold)",
    "green": "(green|green|green|emerald)",
    "blue": "(blue|blue|blue|navy|cobalt)",
    "purple": "(purple|purple|violet)",
    "pink": "(pink|pink|pink|rose)",
    "white": "(white|white|white|ivory)",
}
_SIZES = {
    "small": "(small|little|smaller|short)",
    "medium": "(medium-sized|mid-size|modest)",
    "large": "(large|big|tall|huge|massive)",
}
_ADJECTIVE = (
    "({size}|{size}|{size}|(bright|light|dark|very {size})|(prominent"
    "|distant|nearby|nearest|old|modern))"
)
_NAMES = [
    *["{colour} {kind}"] * 9,
    *[f"{_ADJECTIVE} {{colour}} {{kind}}"] * 3,
    "{colour}(-colored|-coloured| painted) {kind}",
    "{kind} (painted|in|that is|which is|that's|colored) {colour}",
    "({size} |){kind}, {colour} in (color|colour)",
]
_DETAIL = " (with|with|featuring|characterized by|that has|distinguished by) {feature}"

_GO = (
    "(fly|fly|fly|go|go|head|head|move|proceed|continue|advance|travel|carry on|navigate|cruise"
    "|walk|keep (going|flying|moving)|(continue|start) (flying|moving|heading))"
)
_AHEAD = "(straight|forward|ahead|straight ahead|directly|on|onward|in a straight line)"
_TO = (
    "(to|to|to|to|toward|towards|towards|over to|all the way to|in the direction of"
    "|(until|till) you (reach|get to|arrive at|are (at|near|close to)))"
)
_TRAVEL = [
    *[f"{_GO} {_TO} {{place}}"] * 4,
    *[f"{_GO} {_AHEAD} {_TO} {{place}}"] * 2,
    "(approach|find|reach|visit|head for|make for|aim for|get to|make your way to"
    "|take me to) {place}",
    f"(look for|find|locate|spot|face|search for) {{place}}( and|, then"
    f"|,) {_GO} (to it|there|towards it)",
]
_ARRIVE = "(stop|stop|halt|hover|wait|finish|end|come to a (stop|halt)|hold position|stay)"
_BESIDE = "(at|at|by|near|next to|beside|in front of|close to|before|just short of|when you reach)"
_ENDINGS = [
    f"( and| and|, then|, and|.) {_ARRIVE}(|| there| {_BESIDE} it"
    "| when you arrive| once you are close)",
    "(. |; |, and )(that is|that's|this is|it is) (the|your) (goal|destination|target)",
    f", where you (should |can |will |){_ARRIVE}",
]
_TURNS = {
    1: "(turn slightly {side}|slightly turn {side}|bear {side}|veer {side}|make a slight {side}"
    "|turn a little to the {side}|turn {side} a bit|make a slight {side} turn|turn {side}"
    "|angle {side})",
    2: "(turn {side}|turn {side}|turn {side}|take a {side}|(make|take"
    "|perform) a {side} turn|go {side}"
    "|turn to the {side}|turn to your {side}|rotate {side}|swing {side}|head {side}|look {side})",
    4: "(turn sharply {side}|make a sharp {side}|take a hard {side}|turn hard {side}"
    "|make a sharp {side} turn|turn {side})",
    5: "(turn around|turn round|turn back|make a u-turn|spin around)",
}
_WHERE = {
    0: "(ahead|in front of you|straight ahead|up ahead|ahead of you|in the distance)",
    1: "(slightly to the {side}|ahead on the {side}|a little to your {side}|on the {side})",
    2: "(on your {side}|to your {side}|on the {side}|to the {side}|off to the {side})",
    4: "(far to your {side}|behind you on the {side}|on your {side})",
    5: "(behind you|at your back)",
}
_POINTING = [
    f"{_GO} {_TO} {{place}} {{where}}",
    f"{_GO} {_TO} {{place}} {{where}}",
    f"(you will see|you'll see|you should see|there is|there's) {{place}} {{where}}(;|,|.) "
    f"{_GO} (to it|there|towards it)",
    f"{{where}} (is|stands|you can see) {{place}}(;|,|.) ({_GO} to|approach) it",
]
_UP = (
    "(climb|climb up|climb higher|ascend|go up|rise|move up|fly up"
    "|gain (altitude|height)|fly higher|head upwards)"
)
_DOWN = "(descend|go down|drop|drop down|move down|fly down|lose (altitude|height)|fly lower|sink)"
_A_LITTLE = "({verb} a little|{verb} a bit|{verb} slightly|slightly {verb})"
_OPENINGS = (
    "(first, |first |first of all, |to start, |to begin, |begin: |please |please |now |from here, "
    "|(okay|ok|alright|hey), |drone, |(can|could|would) you |I (want|need) you to "
    "|let's |just |(slowly|carefully|quickly) |your (task|mission|job) is to |take off and )"
)
_NEXT = (
    "(then|then|then,|next,|after that,|afterwards|now|from there,"
    "|once there,|and then|after this,|when you get there,)"
)
_AT_LAST = "(finally,|finally|lastly,|last,|to finish,)"
_ON_REACHING = "(at|when you reach|once you get to|on reaching|after reaching|from) the {previous},"
_AND = "( and| and| and|, then|,|, and| and then)"
_CLOSINGS = "(.|.|.|.|.|.|.|.|!|||(, please.|. thanks!|. thank you.))"
_BREAK = "(.|.|.|,|,|;)"

NAMING = [*KIND_WORDS.values(), *COLOUR_WORDS.values(), *_SIZES.values(), *_NAMES]

MARK = "\0"  # brackets each landmark's name while the text is being put together
# Users' names hide these characters until the choices have been made.
_HIDDEN, _PLAIN = (str.maketrans(*pair) for pair in permutations(["()|", "\1\2\3"]))
_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{\w+\}")


def describe(stages: Sequence[Stage], random: Random) -> tuple[str, list[tuple[int, int]]]:
    """An instruction, and the range of characters that names each stage's landmark."""
    text = _OPENINGS if random.random() < 0.25 else ""
    for number, stage in enumerate(stages):
        last = number == len(stages) - 1
        if number:
            link = random.choice([_NEXT, _NEXT, _AT_LAST if last else _NEXT, _ON_REACHING])
            previous = briefly(stages[number - 1].landmark)
            text += f"{_BREAK} {link.format(previous=previous)} "
        text += _leg(stage, last, random)
    return finished(text + _CLOSINGS, random)


def nameless(stages: Sequence[Stage], random: Random) -> tuple[str, list[tuple[int, int]]]:
    """A control: the turns and climbs are told, and every landmark is "the building"."""
    anything = Place(name="building", x=0, y=0)
    return describe([stage._replace(landmark=anything) for stage in stages], random)


def finished(text: str, random: Random) -> tuple[str, list[tuple[int, int]]]:
    pieces = typed(choose(text, random), random).translate(_PLAIN).split(MARK)
    ends = [len("".join(pieces[: count + 1])) for count in range(len(pieces) - 1)]
    return "".join(pieces), list(zip(ends[::2], ends[1::2], strict=True))


def name(landmark: Mark, random: Random) -> str:
    """One of the ways to name a landmark."""
    if isinstance(landmark, Place):
        return choose(briefly(landmark), random)
    words = {"colour": COLOUR_WORDS[landmark.colour], "kind": KIND_WORDS[landmark.kind]}
    return choose(random.choice(_NAMES).format(size=_SIZES[landmark.size], **words), random)


def briefly(landmark: Mark) -> str:
    """The choices for naming it again."""
    if isinstance(landmark, Place):
        names = (each.translate(_HIDDEN) for each in (landmark.name, *landmark.also))
        return f"({'|'.join(names)})"
    return f"({COLOUR_WORDS[landmark.colour]} |){KIND_WORDS[landmark.kind]}"


def vocabulary() -> list[str]:
    """Every word that an instruction can hold, in lower case."""
    tables = [KIND_WORDS, _FEATURES, COLOUR_WORDS, _SIZES, _TURNS, _WHERE]
    phrases = [
        *(phrase for table in tables for phrase in table.values()),  # type: ignore[attr-defined]
        *_NAMES, *_TRAVEL, *_ENDINGS, *_POINTING, _DETAIL, _UP, _DOWN, _A_LITTLE, _OPENINGS,
        _NEXT, _AT_LAST, _ON_REACHING, _AND, _CLOSINGS, "left right the a an that",
    ]  # fmt: skip
    return words_in(phrases)


def words_in(phrases: Sequence[str]) -> list[str]:
    return sorted(set(re.findall(r"\w+", _SLOT.sub(" ", " ".join(phrases)).lower())))


def _leg(stage: Stage, last: bool, random: Random) -> str:
    sharpness, side = stage.sharpness, stage.side
    place = _place(stage.landmark, random)
    steps = []
    if stage.rise:
        verb = _UP if stage.rise > 0 else _DOWN
        steps.append(_A_LITTLE.format(verb=verb) if abs(stage.rise) < 9 else verb)

    stops = False
    if random.random() < 0.2:
        where = _WHERE[sharpness].format(side=side)
        steps.append(random.choice(_POINTING).format(place=place, where=where))
    else:
        if sharpness and not (stage.in_view and random.random() < 0.5):
            # People give a climb and a turn in either order.
            steps.insert(random.random() < 0.7, _TURNS[sharpness].format(side=side))
        stops = last and random.random() < 0.25
        travel = f"{_ARRIVE} {_BESIDE} {{place}}" if stops else random.choice(_TRAVEL)
        steps.append(travel.format(place=place))
    ending = random.choice(_ENDINGS) if last and not stops and random.random() < 0.55 else ""
    return f"{_AND} ".join(steps) + ending


def _place(landmark: Mark, random: Random) -> str:
    detail = ""
    if random.random() < 0.12 and not isinstance(landmark, Place):
        detail = _DETAIL.format(feature=_FEATURES[landmark.kind])
    return f"({'the |' * 12}a |that |){MARK}{name(landmark, random)}{MARK}{detail}"


def choose(text: str, random: Random) -> str:
    while _CHOICE.search(text):
        text = _CHOICE.sub(lambda choice: random.choice(choice[1].split("|")), text)
    return text


def typed(text: str, random: Random) -> str:
    """The text as one writer would type it."""
    text = re.sub(rf"\ba (?={MARK}[aeio])", "an ", text)
    habit = random.random()
    if habit < 0.2:
        return re.sub(r"[.,;!]", "", text) if habit < 0.1 else text
    if habit < 0.24:
        return text.upper()
    text = re.sub(r"(^|\. )\w", lambda start: start[0].upper(), text)
    return re.sub(r"([.,;!])", r" \1", text) if habit < 0.32 else text  # OpenFly's spacing
