"""Reading a word that a small model lacks as the one that it knows for the same thing."""

from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from tokenizers import Encoding, Tokenizer

from vln_core import language
from vln_core.config import Config

MISTYPED = 0.8  # how alike a word that is not English must be to a known one


@dataclass
class Reading:
    ids: list[int]
    offsets: list[tuple[int, int]]

    def __len__(self) -> int:
        return len(self.ids)


class Synonyms(Config):
    places: tuple[str, ...]
    """The known words that tell landmarks apart."""
    lines: tuple[str, ...]
    """Each has a known word, or the unknown one, and then those that are read as it."""

    def apply(self, tokenizer: Tokenizer, instruction: str, encoding: Encoding) -> Reading:
        """Words that mean nothing to it pass as asides, unless they are all there is to go by."""
        unknown, ids, strange = tokenizer.token_to_id(language.UNKNOWN), encoding.ids, []
        for place in (place for place, token in enumerate(encoding.ids) if token == unknown):
            word = "".join(language.words(instruction[slice(*encoding.offsets[place])]))
            ids[place] = tokenizer.token_to_id(self.meaning(word, tokenizer)) or 0
            strange += [word] * (ids[place] == unknown)
        if strange and not any(tokenizer.id_to_token(each) in self.places for each in ids):
            raise language.not_known(strange, tokenizer)
        return Reading(ids, encoding.offsets)

    def meaning(self, word: str, tokenizer: Tokenizer) -> str:
        if meaning := _meanings(self.lines).get(word):
            return meaning
        nearest = get_close_matches(word, sorted(tokenizer.get_vocab()), 1, MISTYPED)
        return nearest[0] if nearest else language.UNKNOWN


@lru_cache(maxsize=2)
def _meanings(lines: tuple[str, ...]) -> dict[str, str]:
    return {other: known for known, *others in map(str.split, lines) for other in others}
