"""Running a model quickly: the device, the precision, and CUDA graphs."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from vln_core.errors import InputError

SMALL_MODEL = 20_000_000  # parameters; below this, calls cost more than arithmetic
Step = Callable[..., tuple[Tensor, ...]]


class uninitialised(TorchFunctionMode):
    """Build modules without drawing random weights, which for a billion takes many seconds."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if getattr(func, "__module__", None) == "torch.nn.init":
            return kwargs["tensor"] if kwargs and "tensor" in kwargs else args[0]
        return func(*args, **(kwargs or {}))


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("device 'cuda' was asked for, but torch finds no GPU")
    return torch.device(name)


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return torch.cpu._is_avx512_bf16_supported()  # every processor with AMX has it too


def place(
    model: nn.Module, device: str, precision: str = "auto"
) -> tuple[torch.device, torch.dtype]:
    """Move a model to its device, and say in which precision it runs fastest there."""
    chosen = choose_device(device)
    small = sum(parameter.numel() for parameter in model.parameters()) < SMALL_MODEL
    if small:
        torch.set_num_threads(1)  # a second thread would spin on the cores that other nodes need
    half = precision == "bfloat16" or (
        precision == "auto" and not small and has_fast_bfloat16(chosen)
    )
    model.to(chosen)
    return chosen, torch.bfloat16 if half else torch.float32


def describe(device: torch.device, dtype: torch.dtype) -> str:
    """All of the runtime that can change a model's last bits."""
    gpu = device.type == "cuda"
    where = torch.cuda.get_device_name(device) if gpu else f"cpu × {torch.get_num_threads()}"
    return f"{where}, {str(dtype).removeprefix('torch.')}, torch {torch.__version__}"


class CudaGraph:
    """A step recorded once for inputs of fixed shapes, and replayed as a single launch.

    Each call overwrites the previous call's outputs.
    """

    def __init__(self, step: Step, *examples: Tensor) -> None:
        self._inputs = [example.clone() for example in examples]
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):  # libraries must set themselves up before the recording
            for _ in range(3):
                step(*self._inputs)
        torch.cuda.current_stream().wait_stream(side)
        self._graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph):
            self._outputs = step(*self._inputs)

    def __call__(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        for fixed, given in zip(self._inputs, inputs, strict=True):
            fixed.copy_(given)
        self._graph.replay()
        return self._outputs
