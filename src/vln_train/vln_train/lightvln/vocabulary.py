"""Giving a model that started from nothing more words: its own to train, and synonyms for them."""

import re
from collections.abc import Iterable
from typing import Any

import torch
import torch.nn.functional as F
from tokenizers import Tokenizer
from torch import Tensor, nn

from lightvln_node.model.network import LightVLN
from lightvln_node.synonyms import Synonyms
from vln_core import checkpoint, language
from vln_sim import free_wording

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
ALIKE = 0.62  # the least cosine between a word and its synonym
# To an embedding, opposites are alike. These stand only for words that begin as they do.
_DIRECTION = (
    "left|right|port$|starboard|.*clockwise|up|down|high|low|climb|ris[ei]|ascen|descen|drop|sink"
    "|dip|lift|gain|lose|increase|decrease|reduce"
)


def widened(
    model: LightVLN, tokenizer: Tokenizer, words: Iterable[str], places: Iterable[str]
) -> Tokenizer:
    """With those words too, each starting as whatever it was read as. `places` name landmarks."""
    config, old, places = model.config, tokenizer.get_vocab(), list(places)
    new = [word for word in dict.fromkeys([*words, *places]) if word not in old]
    known = sorted(old, key=old.__getitem__)
    meanings = [config.synonyms.meaning(w, tokenizer) if config.synonyms else known[0] for w in new]
    table = model.embedding.weight.detach()[: len(known)]
    rows = table[[old[each] for each in meanings]]
    rows += 0.5 * table.std() * torch.randn(rows.shape).to(rows)
    model.embedding = nn.Embedding.from_pretrained(torch.cat([table, rows]), freeze=False)
    changes: dict[str, Any] = {
        "decoder": config.decoder.model_copy(update={"vocabulary": len(known) + len(new)})
    }
    if synonyms := config.synonyms:
        named = tuple(dict.fromkeys([*synonyms.places, *places]))
        changes["synonyms"] = synonyms.model_copy(update={"places": named})
    model.config = config.model_copy(update=changes)
    return language.word_tokenizer([*known[2:], *new])


def find_synonyms(tokenizer: Tokenizer, count: int, batch: int) -> Synonyms:
    """For the commonest words of English, by a frozen pretrained model's embeddings."""
    from transformers import AutoModel

    folder = checkpoint.fetch(EMBEDDER, "config.json", checkpoint.WEIGHTS, checkpoint.TOKENIZER)
    english, embedder = checkpoint.read_tokenizer(folder), AutoModel.from_pretrained(folder).eval()
    english.enable_padding()

    @torch.inference_mode()
    def embed(words: list[str]) -> Tensor:
        encodings = english.encode_batch(words)
        mask = torch.tensor([each.attention_mask for each in encodings])
        states = embedder(torch.tensor([each.ids for each in encodings]), mask).last_hidden_state
        return F.normalize((states * mask[..., None]).sum(dim=1))

    own, theirs = tokenizer.get_vocab(), english.get_vocab()
    known = sorted(word for word in own if word.isalpha())
    others = [w for w in sorted(theirs, key=theirs.__getitem__) if w.isascii() and w.isalpha()]
    others = [word for word in others if word not in own][:count]
    anchors, groups = embed(known), dict[str, list[str]]()
    directions = [column for column, word in enumerate(known) if re.match(_DIRECTION, word)]
    for words in (others[first : first + batch] for first in range(0, len(others), batch)):
        likeness = embed(words) @ anchors.T
        for column in directions:
            stem = known[column][:4]
            likeness[[not word.startswith(stem) for word in words], column] = 0
        cosines, nearest = likeness.max(dim=1)
        for word, cosine, number in zip(words, cosines.tolist(), nearest.tolist(), strict=True):
            meaning = known[number] if cosine >= ALIKE and len(word) > 2 else language.UNKNOWN
            groups.setdefault(meaning, []).append(word)
    lines = tuple(" ".join([meaning, *words]) for meaning, words in sorted(groups.items()))
    return Synonyms(places=tuple(free_wording.place_words()), lines=lines)
