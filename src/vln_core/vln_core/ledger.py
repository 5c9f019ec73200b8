"""Someone else's weights, read so that every tensor is accounted for."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from vln_core.errors import InputError


class Ledger(Mapping[str, Tensor]):
    def __init__(self, tensors: Mapping[str, Tensor], source: Path) -> None:
        self._tensors, self._source, self._unread = tensors, source, set(tensors)

    def __getitem__(self, name: str) -> Tensor:
        if name not in self._tensors:
            raise InputError(f"{self._source} lacks the tensor '{name}'")
        self._unread.discard(name)
        return self._tensors[name]

    def __contains__(self, name: object) -> bool:
        return name in self._tensors

    def __iter__(self) -> Iterator[str]:
        return iter(self._tensors)

    def __len__(self) -> int:
        return len(self._tensors)

    def close(self, unused: str) -> list[str]:
        """The tensors that were not read, all of which must match that pattern."""
        if strange := sorted(name for name in self._unread if not re.match(unused, name)):
            raise InputError(f"{self._source} has the unexpected tensor '{strange[0]}'")
        return sorted(self._unread)


def read_torch_file(path: Path, key: str) -> Any:
    """That entry of it. Only tensors and plain data are loaded, so the file cannot run code."""
    try:
        return torch.load(path, map_location="cpu", weights_only=True, mmap=True)[key]
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except Exception:  # torch raises a different error for each kind of damage
        raise InputError(
            f"{path} is damaged, has no '{key}', or holds more than plain data"
        ) from None


def fill(
    module: torch.nn.Module, tensors: Mapping[str, Tensor], source: Path, assign: bool = False
) -> None:
    for name, own in module.state_dict().items():
        if (found := tensors[name].shape) != own.shape:
            shapes = f"{list(own.shape)}, not {list(found)}"
            raise InputError(f"{source} does not fit the model, whose '{name}' is {shapes}")
    module.load_state_dict(tensors, assign=assign)
