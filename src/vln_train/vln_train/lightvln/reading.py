"""Reading: grounding with whole instructions, so that each leg's words can be told apart.

A batch of flights holds only a few instructions, which is too few to learn their syntax from.
Here a learned query per leg number stands in for the history that will pick the leg in flight.
"""

from functools import partial
from random import Random

import numpy as np
import torch
from tokenizers import Encoding
from torch import Tensor, nn

from lightvln_node.model.network import LightVLN
from vln_core import language
from vln_sim import wording
from vln_sim.landmarks import Mark
from vln_sim.routes import LEG_COUNTS, RISE_SHARE, RISES
from vln_train.classify import Classifiers
from vln_train.lightvln.batches import Array, tokens_within
from vln_train.lightvln.grounding import PHRASES, GroundingObjective, Photographer, Pictures
from vln_train.lightvln.objective import leg_loss
from vln_train.lightvln.rollouts import wording_for

TURNS = range(-6, 7)
_RISES = [0.0, *RISES]
# A leg's turn and rise, then the next leg's, whose extra class says that there is none.
_MANOEUVRES = [len(TURNS), len(_RISES), len(TURNS) + 1, len(_RISES) + 1]


class Narrator(Photographer):
    def texts(self, named: list[Mark], random: Random) -> dict[str, Array]:
        encodings: list[Encoding] = []
        legs, spans = [], []
        for start in range(0, len(named), PHRASES):
            cut = start + random.choice(list(LEG_COUNTS))
            for route in named[start:cut], named[cut : start + PHRASES]:
                stages = [_stage(each, each is route[0], random) for each in route]
                text, ranges = wording_for(self.stage, random)(stages, random)
                told = [(TURNS.index(stage.turns), _RISES.index(stage.rise)) for stage in stages]
                told.append((len(TURNS), len(_RISES)))
                legs += [(len(encodings), n, *told[n], *told[n + 1]) for n in range(len(route))]
                encodings.append(self.tokenizer.encode(text, add_special_tokens=False))
                spans += [tokens_within(encodings[-1], *span) for span in ranges]
        tokens, valid = language.pad(encodings, 8)
        words = np.zeros((len(legs), tokens.shape[1]), bool)
        for row, span in zip(words, spans, strict=True):
            row[span] = True
        return {"tokens": tokens, "valid": valid, "legs": np.array(legs), "words": words}


class ReadingObjective(GroundingObjective):
    def __init__(self, model: LightVLN) -> None:
        super().__init__(model)
        width = model.config.decoder.width
        self.heads["queries"] = nn.Embedding(max(LEG_COUNTS), width)
        self.heads["manoeuvres"] = Classifiers(width, _MANOEUVRES)

    def meanings(self, batch: Pictures) -> tuple[Tensor, dict[str, Tensor]]:
        tensor = partial(torch.as_tensor, device=self.model.act.device)
        legs = tensor(batch.texts["legs"])
        text, number = legs[:, :2].T
        read = self.model.read(tensor(batch.texts["tokens"]), tensor(batch.texts["valid"]))
        selected, scores = read.rows(text).select(self.heads["queries"](number))
        return selected, {
            "leg": leg_loss(scores, tensor(batch.texts["words"])),
            "manoeuvre": self.heads["manoeuvres"](selected, legs[:, 2:]).mean(),
        }


def _stage(landmark: Mark, first: bool, random: Random) -> wording.Stage:
    size = random.choice([0, 0, 0, 1, 1, 2, 3, 4, 5] if first else [1, 2, 2, 3, 3, 4])
    rise = random.choice(RISES) if random.random() < RISE_SHARE else 0.0
    return wording.Stage(landmark, random.choice([size, -size]), rise, first and size < 2)
