"""Instructions to tokens, refusing what a model could only guess at."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Regex, Tokenizer, models, normalizers, pre_tokenizers

from vln_core.errors import InputError

UNKNOWN, BOS = "[UNK]", "[BOS]"
MAX_CHARACTERS = 8000  # checked first, so that a pasted file is refused without being read
WORDS_NAMED = 6


class Tokens(Protocol):
    @property
    def ids(self) -> list[int]: ...
    @property
    def offsets(self) -> list[tuple[int, int]]: ...
    def __len__(self) -> int: ...


def word_tokenizer(known: Iterable[str]) -> Tokenizer:
    """One token per word, whatever the letter case and punctuation."""
    numbers = {word: number for number, word in enumerate([UNKNOWN, BOS, *known])}
    tokenizer = Tokenizer(models.WordLevel(numbers, UNKNOWN))
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Lowercase()])
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"\W+"), "removed")
    return tokenizer


def words(text: str) -> list[str]:
    """As a word tokenizer parts it."""
    return re.findall(r"\w+", unicodedata.normalize("NFKC", text).lower())


def encode(
    tokenizer: Tokenizer, instruction: str, max_tokens: int, strict: bool = True
) -> Encoding:
    """Without `strict`, unknown words pass, for a model that was trained to meet them."""
    if len(instruction) > MAX_CHARACTERS:
        raise InputError(
            f"the instruction is too long: {len(instruction)} characters, "
            f"and the limit is {MAX_CHARACTERS}"
        )
    if not any(map(str.isalnum, instruction)):
        raise InputError("the instruction is empty; say where to fly")
    if re.search("[\ud800-\udfff]", instruction):  # what Python makes of another encoding's bytes
        raise InputError("the instruction is not UTF-8 text")
    encoding = tokenizer.encode(instruction, add_special_tokens=False)
    if len(encoding) > max_tokens:
        raise InputError(
            f"the instruction is too long: {len(encoding)} tokens, and the limit is {max_tokens}"
        )
    if not strict:
        return encoding
    unknown = tokenizer.token_to_id(UNKNOWN)
    pairs = zip(encoding.ids, encoding.offsets, strict=True)
    found = [instruction[start:end].lower() for token, (start, end) in pairs if token == unknown]
    if found:
        raise not_known(found, tokenizer)
    return encoding


def not_known(found: Iterable[str], tokenizer: Tokenizer) -> InputError:
    words = list(dict.fromkeys(found))
    named = ", ".join(_with_hint(word, tokenizer) for word in words[:WORDS_NAMED])
    more = f" and {len(words) - WORDS_NAMED} more words" if len(words) > WORDS_NAMED else ""
    return InputError(f"this model does not know {named}{more}; reword the instruction")


def word_numbers(instruction: str, encoding: Tokens) -> list[int]:
    """For each token, which word of `instruction.split()` it ends in."""
    starts = [word.start() for word in re.finditer(r"\S+", instruction)]
    return [max(bisect_left(starts, end) - 1, 0) for _, end in encoding.offsets]


def pad(
    encodings: Sequence[Tokens], multiple: int = 1
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Token numbers padded on the right, and which of them are valid."""
    lengths = np.array([len(encoding) for encoding in encodings])
    valid = np.arange(-(-lengths.max() // multiple) * multiple) < lengths[:, None]
    tokens = np.zeros(valid.shape, np.int64)
    tokens[valid] = [token for encoding in encodings for token in encoding.ids]
    return tokens, valid


def _with_hint(word: str, tokenizer: Tokenizer) -> str:
    nearest = get_close_matches(word, sorted(tokenizer.get_vocab()), n=1, cutoff=0.78)
    return f"'{word[:40]}'" + (f" (did you mean '{nearest[0]}'?)" if nearest else "")
