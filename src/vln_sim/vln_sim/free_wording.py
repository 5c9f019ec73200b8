"""Instructions as people type them: terse or chatty, in any order, and with words of their own.

The benchmark's episodes use `wording` alone. These are for training.
"""

import re
from collections.abc import Sequence
from random import Random

from vln_core.sites import Place
from vln_sim import free_phrases as say
from vln_sim import wording
from vln_sim.landmarks import Mark
from vln_sim.wording import MARK, Stage, choose

MOST_WORDS = 100
SLIP = 0.03  # the share of words that give way to one that the model does not know
_PAUSE = "(,|,|.|.|;| -)"
_AND = "( and| and|,|,|, then|.| and then|, and)"
_UNMARKED_WORD = re.compile(rf"{MARK}[^{MARK}]*{MARK}|\b(?!left|right)([A-Za-z]+)")


def describe(stages: Sequence[Stage], random: Random) -> tuple[str, list[tuple[int, int]]]:
    """As `wording.describe`."""

    def maybe(chance: float, phrase: str) -> str:
        return phrase * (random.random() < chance)

    text = maybe(0.2, f"{say.GREETING}{_PAUSE} ")
    if len(stages) > 1:
        text += maybe(0.03, f"{say.STOP_AT} the {name(stages[-1].landmark, random)}, but first ")
    text += maybe(0.15, f"{say.FIRST} ") + maybe(0.18, f"{say.POLITELY} ")
    for number, stage in enumerate(stages):
        last, there = number == len(stages) - 1, ""
        if number:
            passed = say.AT_PREVIOUS.format(previous=wording.briefly(stages[number - 1].landmark))
            then = say.THEN.format(ordinal=say.ORDINALS[number - 1], number=say.NUMBERS[number - 1])
            link = random.choice([then, then, then, then, f"{passed},", say.LAST if last else then])
            there = maybe(0.2, f" (there|there|from there|at (it|that|those)|{passed})")
            text += f"{_PAUSE} {f'({link}|)' if there else link} "
        text += _leg(stage, last, there, random) + maybe(0.08, f"{_PAUSE} {say.ASIDE}")
        text += maybe(0.1, " (first|first|to (start|begin) with)") * (not number and not last)
    text = " ".join(choose(text + maybe(0.2, f"{_PAUSE} {say.FAREWELL}"), random).split())
    if len(re.findall(r"\w+", text)) > MOST_WORDS:
        return describe(stages, random)
    text = _UNMARKED_WORD.sub(lambda word: (word[1] and maybe(SLIP, say.OTHER)) or word[0], text)
    return wording.finished(text + "(.|.|.|!|?|)", random)


def name(landmark: Mark, random: Random) -> str:
    if isinstance(landmark, Place) or random.random() < 0.3:
        return wording.name(landmark, random)
    colour = f"({landmark.colour}|{landmark.colour}|{say.COLOURS[landmark.colour]})"
    return choose(
        random.choice(say.NAMES).format(colour=colour, kind=say.KINDS[landmark.kind]), random
    )


def vocabulary() -> list[str]:
    """Every word that it can use, but for those that the model is not to know."""
    phrases = [repr(value) for key, value in vars(say).items() if key.isupper()]
    own = "left right leftward rightward around those which via way but en"
    return [word for word in wording.words_in([*phrases, own, *_FORMS]) if word != say.OTHER]


def place_words() -> list[str]:
    """The colours and the kinds."""
    tables = say.KINDS, say.COLOURS, wording.KIND_WORDS, wording.COLOUR_WORDS
    words = wording.words_in([phrase for table in tables for phrase in table.values()])
    return sorted(
        set(words) - {"of", "on", "off", "up", "set", "thing", "building", "high", "rise"}
    )


# A form is used if the leg has all that it names. `moves` is its turn and its rise, if any.
_FORMS = {
    "{moves}{go} {place}": 30,
    "{moves}(|then |the |){bare}": 5,
    "{turn} (for|for|to|toward|to (reach|get to|face)|so you (reach|face)) {place}{rising}": 7,
    "{rise}{a_turn} {leads} {place}": 5,
    "{rise}(it's|is|) {a_turn}(,| and|) {go} {place}": 3,
    "{rise}{go} {place}(|,|, which is|, it's) {where}": 10,
    "{rise}{seeing} {place} {where}{pause} {go_there}": 5,
    "{rise}{seeing} {place} {where}": 2,
    "{rise}{where}(,|) ({seeing}|{lies}) {place}{pause} {go_there}": 3,
    "{rise}{place} {lies} {where}({pause} {go_there}|)": 7,
    "{place} {lies} {where}{pause} {rise}{go_there}": 3,
    "{moves}{seeing} {place}({pause} {go_there}|)": 3,
    "({wanted}|{go}|) {place}{pause} {by} {moves}({go_there}|you'll get there)": 4,
    "({wanted}|{go}|) {place}(,| is next,) (via|after|it's|which is|only) {a_turn}{rising}": 3,
    "({wanted}|{go}) {place}{pause} {turn} (for it|to get there){rising}": 2,
    "{moves}{wanted} {place}": 2,
    "{place} {lies} (the one|next|where we're going){pause} {moves}{go_there}": 1,
}


def _leg(stage: Stage, last: bool, there: str, random: Random) -> str:
    """`there` says, after the first manoeuvre, that it is made at the landmark before."""
    sharpness, side = stage.sharpness, {"side": stage.side, **say.SIDES[stage.side]}
    turns = sharpness and not (stage.in_view and random.random() < 0.4)
    turn, rise, rising = say.TURN[sharpness].format(**side) + there if turns else "", "", ""
    if stage.rise:
        verb, noun = say.RISE[stage.rise > 0], say.A_RISE[stage.rise > 0]
        rise = say.A_LITTLE.format(verb=verb, noun=noun) if abs(stage.rise) < 9 else verb
        rising = f", ({say.RISING[stage.rise > 0]}|and {rise}) (on the way|en route|as you go|)"
    moves = [f"{each}{_AND} " for each in random.sample([turn, rise], 2) if each]
    stops, bare = last and random.random() < 0.3, f"{MARK}{name(stage.landmark, random)}{MARK}"
    slots = {
        "moves": "".join(moves), "rise": rise and f"{rise}{_AND} ", "rising": rising, "bare": bare,
        "place": f"({'the |' * 9}that |a ||){bare}{_detail(stage.landmark, random)}",
        "go": say.STOP_AT if stops else say.GO, "go_there": say.GO_THERE, "seeing": say.SEEING,
        "where": say.WHERE[sharpness].format(**side), "lies": say.LIES, "leads": say.LEADS,
        "wanted": say.WANTED, "by": say.BY, "pause": "(,|.|, so|;|, and)",
    }  # fmt: skip
    if turns:
        slots |= {"turn": turn, "a_turn": say.A_TURN[sharpness].format(**side) + there}
    forms = {form: odds for form, odds in _FORMS.items() if turns or "turn}" not in form}
    [form] = random.choices(list(forms), list(forms.values()))
    return form.format(**slots) + f"{_AND} {say.ENDING}" * (
        last and random.random() < 0.6 - stops / 2
    )


def _detail(landmark: Mark, random: Random) -> str:
    if random.random() > 0.2:
        return ""
    if isinstance(landmark, Place):
        return say.DETAIL[1]
    return random.choice(say.DETAIL).format(feature=say.FEATURES[landmark.kind])
