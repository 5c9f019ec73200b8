"""One LightVLN decision at batch 1, from a camera's bytes to the action, beside stock modules.

Weights are random, since their values do not change the time.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from statistics import median
from typing import Any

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
from vln_core.processes import in_parallel, keep_freed_memory
from vln_tools.bench.rows import Row, row, timed
from vln_tools.bench.stock import random_weights, stock_model
from vln_tools.output import note

FRAME = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
# Tokens of instruction, and of history.
LENGTHS = {"": (80, 16), "-short": (20, 0), "-long": (250, 16)}
Times = dict[str, list[float]]  # by length


def rows(name: str, presets: Sequence[str], device: str) -> Iterator[Row]:
    chosen = runtime.choose_device(device)
    for preset in presets:
        note(f"timing {preset}")
        config, title = PRESETS[preset], name if preset == "paper" else f"{name}-{preset}"
        peer, peer_name = _alone(_stock, config, chosen.type)
        for precision in _precisions(config, chosen):
            times, facts = _alone(_ours, config, chosen.type, precision)
            for length, seconds in times.items():
                full = title + f"-{precision}" * (precision != "auto") + length
                found = row(full, seconds, median(peer[length]), peer_name)
                yield found if length else found | facts | {"gflop": flops(config) / 1e9}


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


def _alone(*call: Any) -> Any:
    """In a fresh process, so that its start-up, memory and threads are its own."""
    [result] = in_parallel(_call, [call], 1)
    return result


def _call(call: tuple[Any, ...]) -> Any:
    keep_freed_memory()
    with torch.inference_mode(call[0] is _stock):
        return call[0](*call[1:])


def _lengths(config: ModelConfig) -> dict[str, tuple[int, int]]:
    return LENGTHS if config.towers else {"": LENGTHS[""]}


def _ours(config: ModelConfig, device: str, precision: str) -> tuple[Times, dict[str, float]]:
    model, began = random_weights(LightVLN, config), time.perf_counter()
    sizes = {name: torch.ones(layer.in_features) for name, layer in heavy_layers(model).items()}
    policy = LightVLNPolicy(model, language.word_tokenizer(["stop"]), device, precision, sizes)
    policy.warm_up()
    facts, times = {"start_up_s": time.perf_counter() - began}, {}
    for length, (tokens, _) in _lengths(
        config
    ).items():  # an empty slot costs us what a full one does
        policy.reset(["stop " * tokens])
        times[length] = timed(lambda: policy.act([config.view.fit(FRAME)]), runs=10)
    return times, facts | {"peak_gb": runtime.peak_gb()}


def _stock(config: ModelConfig, name: str) -> tuple[Times, str]:
    """In the faster precision. On a GPU, compiled, in one CUDA graph, and on two streams."""
    model = random_weights(stock_model, config)
    device, _ = runtime.place(model, name)
    dtypes = [torch.float32] + [torch.bfloat16] * runtime.has_fast_bfloat16(device)
    seconds = {}
    for dtype in dtypes:
        set_precision(model, dtype)
        seconds[dtype] = median(timed(_decision(model, *LENGTHS[""], False), 0.5, 1))
    if (best := min(dtypes, key=seconds.__getitem__)) != dtypes[-1]:
        set_precision(model, best)
    if graphed := runtime.compiles_for(device):
        for part in *model.encoder.children(), model.decoder:
            part.compile(dynamic=False)
    lengths = _lengths(config).items()
    times = {key: timed(_decision(model, *length, graphed), runs=10) for key, length in lengths}
    how = ", compiled, CUDA graph, two streams" * graphed
    return times, f"stock transformers modules, {str(best).removeprefix('torch.')}{how}"


def _decision(model: LightVLN, words: int, past: int, graphed: bool) -> Callable[[], int]:
    device, view = model.act.device, model.config.view
    tokens, own = torch.full((1, words), 2, device=device), torch.full((1,), OWN, device=device)
    *state, actions, cell = flat.Start(model)(tokens, tokens > 0)
    actions[:, model.config.history - past :] = 1

    def frames() -> Tensor:
        return torch.tensor(view.fit(FRAME)[None], device=device)

    step: runtime.Step = flat.Step(model)
    step = runtime.CudaGraph(step, frames(), own, *state, actions, cell) if graphed else step
    return lambda: int(step(frames(), own, *state, actions, cell)[0][0, 0])
