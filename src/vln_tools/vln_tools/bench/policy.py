"""One LightVLN decision at batch 1, from a camera's bytes to the action, beside stock modules.

Weights are random, since their values do not change the time.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import median

import numpy as np
import torch
from torch import Tensor
from torch._subclasses import FakeTensorMode
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from lightvln_node.model import flat
from lightvln_node.model.network import LightVLN
from lightvln_node.model.tuned import heavy_layers, set_precision
from lightvln_node.policy import LightVLNPolicy
from lightvln_node.presets import PRESETS, ModelConfig
from lightvln_node.stepper import OWN
from vln_core import language, runtime
from vln_core.errors import InputError
from vln_core.processes import in_parallel
from vln_tools.bench.rows import Row, row, timed
from vln_tools.bench.stock import random_weights, stock_model
from vln_tools.output import note

FRAME = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
# Tokens of instruction, and of history.
LENGTHS = {"": (80, 16), "-short": (20, 0), "-long": (250, 16)}
ROUNDS = 5  # the runtimes take turns, so that a machine whose speed drifts favours none
Decider = Callable[[int, int], Callable[[], object]]  # for those lengths, makes one decision


def rows(name: str, presets: Sequence[str], device: str) -> Iterator[Row]:
    for preset in presets:
        note(f"timing {preset}")
        title = name if preset == "paper" else f"{name}-{preset}"
        # In a fresh process, so that its start-up, memory and threads are its own.
        yield from next(in_parallel(partial(_rows, title, PRESETS[preset]), [device], 1))


def _rows(title: str, config: ModelConfig, device: str) -> list[Row]:
    runtimes, facts, found = dict[str, Decider](), dict[str, Row](), []
    for precision in _precisions(config, runtime.choose_device(device)):
        name = title + f"-{precision}" * (precision != "auto")
        runtimes[name], facts[name] = _ours(config, device, precision)
        facts[title].setdefault("peak_gb", runtime.peak_gb())
    facts[title]["gflop"] = flops(config) / 1e9
    runtimes["peer"], peer_name = _stock(config, device)
    for suffix, lengths in LENGTHS.items() if config.towers else [("", LENGTHS[""])]:
        calls = {name: decider(*lengths) for name, decider in runtimes.items()}
        turns = [
            {n: timed(call, 0.5, 1, not turn) for n, call in calls.items()}
            for turn in range(ROUNDS)
        ]
        times = {name: [each for turn in turns for each in turn[name]] for name in calls}
        peer = median(times.pop("peer"))
        found += [row(n + suffix, each, peer, peer_name) for n, each in times.items()]
    return [each | facts.get(each["name"], {}) for each in found]


def flops(config: ModelConfig) -> int:
    with FakeTensorMode(), runtime.uninitialised(), sdpa_kernel(SDPBackend.MATH):
        model = LightVLN(config).eval().requires_grad_(False)
        tokens = torch.ones(1, LENGTHS[""][0], dtype=torch.long)
        frames = torch.zeros(1, config.view.height, config.view.width, 3, dtype=torch.uint8)
        state = flat.Start(model)(tokens, tokens > 0)
        with FlopCounterMode(display=False) as counter:
            flat.Step(model)(frames, tokens[:, 0], *state)
    return counter.get_total_flops()


def _precisions(config: ModelConfig, device: torch.device) -> list[str]:
    eight = "float8" if device.type == "cuda" else "int8"
    try:
        runtime.check_precision(device, eight)
    except InputError:
        return ["auto"]
    return ["auto", eight] if config.towers else ["auto"]


def _ours(config: ModelConfig, device: str, precision: str) -> tuple[Decider, Row]:
    """Start-up is from weights in memory to being ready for a mission."""
    model, frame = (
        random_weights(LightVLN, config).eval(),
        torch.tensor(config.view.fit(FRAME)[None]),
    )
    with torch.inference_mode():
        exact, began = model.encoder(frame), time.perf_counter()
    sizes = {name: torch.ones(layer.in_features) for name, layer in heavy_layers(model).items()}
    policy = LightVLNPolicy(model, language.word_tokenizer(["stop"]), device, precision, sizes)
    policy.warm_up()
    seconds = time.perf_counter() - began
    with torch.inference_mode(), runtime.compiling(allowed=False):
        features = model.encoder(frame.to(policy.device)).float().cpu()
    cosine = torch.cosine_similarity(features, exact, dim=-1).min().item()

    def decider(words: int, _past: int) -> Callable[[], object]:
        policy.reset(["stop " * words])
        return lambda: policy.act([config.view.fit(FRAME)])

    return decider, {"start_up_s": seconds, "cosine": cosine}


def _stock(config: ModelConfig, name: str) -> tuple[Decider, str]:
    """In the faster precision. On a GPU, compiled, in one CUDA graph, and on two streams."""
    model = random_weights(stock_model, config)
    device, _ = runtime.place(model, name)
    seconds = {}
    for dtype in [torch.float32] + [torch.bfloat16] * runtime.has_fast_bfloat16(device):
        set_precision(model, dtype)
        seconds[dtype] = median(timed(_decision(model, False, *LENGTHS[""]), 0.5, 1))
    set_precision(model, best := min(seconds, key=seconds.__getitem__))
    if graphed := runtime.compiles_for(device):
        for part in *model.encoder.children(), model.decoder:
            part.compile(dynamic=False)
    how = str(best).removeprefix("torch.") + ", compiled, CUDA graph, two streams" * graphed
    return partial(_decision, model, graphed), f"stock transformers modules, {how}"


@torch.inference_mode()
def _decision(model: LightVLN, graphed: bool, words: int, past: int) -> Callable[[], int]:
    device, view = model.act.device, model.config.view
    tokens, own = torch.full((1, words), 2, device=device), torch.full((1,), OWN, device=device)
    *state, actions, cell = flat.Start(model)(tokens, tokens > 0)
    actions[:, model.config.history - past :] = 1

    def frames() -> Tensor:
        return torch.tensor(view.fit(FRAME)[None], device=device)

    step: runtime.Step = flat.Step(model)
    step = runtime.CudaGraph(step, frames(), own, *state, actions, cell) if graphed else step
    return torch.inference_mode()(lambda: int(step(frames(), own, *state, actions, cell)[0][0, 0]))
