"""Flying many of the policy's own training flights at once."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from lightvln_node.model.memory import History
from lightvln_node.model.network import LightVLN, Output
from vln_core import language
from vln_core.runtime import has_fast_bfloat16
from vln_sim import free_wording, wording
from vln_train.lightvln.recipe import LightVLNStage

LONGEST = 60  # steps
Choose = Callable[[list[Any], Tensor, Output, History], list[int]]  # moves each, by its chances


def wording_for(stage: LightVLNStage, random: Random) -> wording.Describe:
    if stage.hide_names:
        return wording.nameless
    free = stage.free_wording and random.random() < stage.free_wording
    return free_wording.describe if free else wording.describe


@torch.inference_mode()
def fly_together(
    flights: Sequence[Any], model: LightVLN, tokenizer: Tokenizer, choose: Choose
) -> None:
    """In step, as one batch that shrinks as they end. Each has an `episode`, `look` and `done`."""
    device, flying = model.act.device, list(flights)
    encodings = [model.config.encode(tokenizer, each.episode.instruction) for each in flying]
    instruction = model.read(*(torch.as_tensor(a, device=device) for a in language.pad(encodings)))
    history = model.memory.empty(len(flying))
    while flying:
        frames = np.stack([each.look(model) for each in flying])
        with torch.autocast(device.type, torch.bfloat16, has_fast_bfloat16(device)):
            features = model.encoder(torch.as_tensor(frames, device=device)).float()
        output = model.decide(features, instruction, history)
        chances = model.allowed(output.logits, history).softmax(dim=-1)
        taken = choose(flying, chances, output, history)
        history = model.remember(history, features, torch.tensor(taken, device=device))
        going_on = torch.tensor([not each.done for each in flying], device=device)
        flying = [each for each in flying if not each.done]
        instruction = instruction.rows(going_on.nonzero()[:, 0])
        history = History(*(part[going_on] for part in history))
