"""Running a model quickly: the device, the precision, and CUDA graphs."""

import resource
from collections.abc import Callable
from importlib.util import find_spec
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


def suits_int16(model: nn.Module, device: torch.device) -> bool:
    """AMX's bfloat16 is faster, and AVX-512's floats keep up with it unless there is VNNI too."""
    plain = torch.backends.cpu.get_cpu_capability() == "AVX2"
    wide = torch.cpu._is_vnni_supported() and not torch.cpu._is_amx_tile_supported()
    return device.type == "cpu" and (plain or wide) and is_large(model)


def is_weights_only(precision: str) -> bool:
    """Without VNNI, an x86 multiplies bytes no faster than int16, so the inputs keep 16 bits."""
    return precision == "int8" and not torch.cpu._is_vnni_supported()


def is_large(model: nn.Module) -> bool:
    return sum(parameter.numel() for parameter in model.parameters()) >= SMALL_MODEL


def check_precision(device: torch.device, precision: str) -> None:
    gpu = device.type == "cuda"
    if precision == "float8" and not (gpu and torch.cuda.get_device_capability(device) >= (8, 9)):
        raise InputError("float8 needs a GPU of compute capability 8.9 or more; on a CPU, use int8")
    if precision.startswith("int") and gpu:
        raise InputError(f"{precision} needs device:=cpu; on a GPU, use bfloat16 or float8")
    if precision.startswith("int") and not torch.cpu._is_avx2_supported():
        raise InputError(f"{precision} needs an x86 processor with AVX2")


def place(
    model: nn.Module, device: str, precision: str = "auto"
) -> tuple[torch.device, torch.dtype]:
    """Move a model to its device, and say in which floats it runs fastest there."""
    chosen, large = choose_device(device), is_large(model)
    check_precision(chosen, precision)
    if not large:
        torch.set_num_threads(1)  # a second thread would spin on the cores that other nodes need
    full = precision in ("float32", "int16", "int8")
    half = precision == "bfloat16" or (not full and large and has_fast_bfloat16(chosen))
    model.to(chosen)
    return chosen, torch.bfloat16 if half else torch.float32


def compiles_for(device: torch.device) -> bool:
    """On a GPU, small kernels take longer than the arithmetic. A Jetson's torch may lack Triton."""
    return device.type == "cuda" and bool(find_spec("triton")) and has_fast_bfloat16(device)


def compiling(allowed: bool) -> Any:
    """A context. If it is not allowed, whatever has not been compiled yet runs as it is."""
    return torch.compiler.set_stance("default" if allowed else "eager_on_recompile")


def describe(device: torch.device, dtype: torch.dtype, precision: str = "auto") -> str:
    """All of the runtime that can change a model's last bits."""
    gpu, floats = device.type == "cuda", str(dtype).removeprefix("torch.")
    where = torch.cuda.get_device_name(device) if gpu else f"cpu × {torch.get_num_threads()}"
    matrices = f"{precision} and " * (precision not in ("auto", floats))
    return f"{where}, {matrices}{floats}, torch {torch.__version__}"


def peak_gb() -> float:
    """On the GPU if that is in use, and otherwise of this process."""
    if torch.cuda.is_initialized():
        return torch.cuda.max_memory_allocated() / 1e9
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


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
