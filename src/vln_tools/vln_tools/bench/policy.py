"""One decision at batch 1, from a frame's bytes to the action, beside stock modules.

Weights are random, since their values do not change the time.
"""

from collections.abc import Callable, Sequence
from statistics import median

import numpy as np
import torch

from lightvln_node.model.network import LightVLN
from lightvln_node.policy import LightVLNPolicy
from lightvln_node.presets import PRESETS, ModelConfig
from vln_core import language, runtime
from vln_core.view import Pixels
from vln_tools.bench.rows import Row, row, timed
from vln_tools.bench.stock import stock_model
from vln_tools.output import note

TOKENS = 80


def rows(presets: Sequence[str]) -> list[Row]:
    found, threads = [], torch.get_num_threads()
    for preset in presets:
        note(f"timing {preset}")
        config = PRESETS[preset]
        shape = (config.view.height, config.view.width, 3)
        frame = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
        torch.set_num_threads(threads)  # a small model leaves it at one, for its peer too
        ours = _ours(config, frame)
        peer, precision = _stock(config, frame)
        name = "policy" if preset == "paper" else f"policy-{preset}"
        found.append(row(name, ours, peer, f"stock transformers modules, {precision}"))
    return found


def _ours(config: ModelConfig, frame: Pixels) -> list[float]:
    policy = LightVLNPolicy(_random(LightVLN, config), language.word_tokenizer(["stop"]))
    policy.reset(["stop " * TOKENS])
    return timed(lambda: policy.act([frame]))


@torch.inference_mode()
def _stock(config: ModelConfig, frame: Pixels) -> tuple[float, str]:
    """The median time in the faster precision, and which that is."""
    device = runtime.choose_device("auto")
    model = _random(stock_model, config)
    tokens = torch.full((1, TOKENS), 2, device=device)
    times = {}
    for precision in ["float32"] + ["bfloat16"] * runtime.has_fast_bfloat16(device):
        model.to(device, getattr(torch, precision)).head.float()

        def step() -> int:
            frames = torch.from_numpy(frame[None]).to(device)
            return int(model(frames, model.read(tokens, tokens > 0), model.memory.empty(1))[0])

        times[precision] = median(timed(step))
    return min((seconds, precision) for precision, seconds in times.items())


@torch.no_grad()
def _random(build: Callable[[ModelConfig], LightVLN], config: ModelConfig) -> LightVLN:
    with runtime.uninitialised():
        model = build(config)
    noise = 0.02 * torch.randn(1_000_003)  # repeated, because drawing a billion takes a while
    for parameter in model.parameters():
        for piece in parameter.view(-1).split(len(noise)):
            piece.copy_(noise[: len(piece)] + (parameter.ndim == 1))
    return model
