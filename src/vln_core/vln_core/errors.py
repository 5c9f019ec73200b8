"""The failures that users see as one message instead of a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec

_EXTRAS = {
    "sim": ("embreex", "llvmlite", "numba", "scipy"),
    "aeroduo": ("llvmlite", "numba", "transformers"),
    "sites": ("trimesh",),
    "bags": ("cv2",),
    "onnx": ("onnxruntime",),
    "train": (
        "accelerate", "gymnasium", "onnx", "onnx_ir", "onnxscript", "peft", "pyarrow",
        "stable_baselines3", "tensorboard",
    ),
    "dev": ("dijkstra3d", "pyastar2d"),
}  # fmt: skip


class InputError(Exception):
    """Something the user supplied is wrong. Commands print the message and exit with status 2."""


class VehicleError(Exception):
    """The vehicle or its simulator did not do what was asked in time."""


class NodeError(Exception):
    """A node ended its graph. The message is empty if the node has explained itself."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a mistyped name, with the nearest known one or else all of them."""
    known = sorted(known)
    nearest = get_close_matches(name, known, n=1)
    hint = f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(known)}"
    return InputError(f"unknown {what} '{name}'; {hint}")


def missing_extra(module: str, extra: str = "") -> InputError:
    """`extra` is the one that the command needs, which may bring others."""
    bringing = (name for name, modules in _EXTRAS.items() if module.partition(".")[0] in modules)
    if not (extra := extra or next(bringing, "")):
        return InputError(f"the Python module {module} is not installed")
    return InputError(
        f"this needs {module}; install the {extra} extra with `pip install '.[{extra}]'`"
    )


def require_extra(extra: str) -> None:
    for module in _EXTRAS[extra]:
        if not find_spec(module):
            raise missing_extra(module, extra)
