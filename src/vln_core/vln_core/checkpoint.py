"""Checkpoint folders: a JSON card, safetensors weights and a tokenizer. None of them runs code."""

import math
import shutil
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeVar

from safetensors import SafetensorError
from tokenizers import Tokenizer

from vln_core.config import Config, read_text
from vln_core.errors import InputError
from vln_core.files import atomic
from vln_core.provenance import digest

if TYPE_CHECKING:  # launch files read cards, and should not wait for torch
    from torch import nn

CARD, WEIGHTS, TOKENIZER = "config.json", "model.safetensors", "tokenizer.json"
HUB = "hf:"
M = TypeVar("M", bound=Config)
C = TypeVar("C", bound="Checkpoint[Any]")


class Training(Config):
    """One finished stage of training."""

    stage: str
    steps: int
    samples: int
    data: str
    recipe: dict[str, Any]


class Card(Config, Generic[M]):
    version: Literal[1]
    model: M
    training: tuple[Training, ...] = ()


class Checkpoint(Generic[M]):
    """Opening one is quick and needs no torch; `model()` loads the weights."""

    NAME: ClassVar[str]  # as in `vln train NAME`
    CONFIG: ClassVar[type[Config]]
    NANO: ClassVar[Path]  # the shipped weights
    FINAL_STAGES: ClassVar[tuple[str, ...]]  # those that train what flight reads
    FILES: ClassVar[tuple[str, ...]] = (CARD, WEIGHTS, TOKENIZER)

    def __init__(self, name: str, files: tuple[str, ...] = ()) -> None:
        """`name` is nano, a folder, or `hf:OWNER/NAME` on the Hugging Face Hub."""
        files = files or self.FILES
        if name.startswith(HUB):
            self.folder = download(name.removeprefix(HUB), *files)
        else:
            self.folder = _folder(str(self.NANO) if name == "nano" else name, files)
        source = f"{self.folder / CARD}, read as a {self.NAME} checkpoint"
        self.card: Card[M] = Card[self.CONFIG].parse(read_text(self.folder / CARD), source)  # type: ignore[name-defined]
        self.config = self.card.model

    @classmethod
    def for_flight(cls: type[C], name: str) -> C:
        opened = cls(name)
        if not opened.can_fly:
            raise InputError(
                f"checkpoint {opened.folder} has an untrained head, whose outputs would be random; "
                f"train it with `vln train {cls.NAME}`"
            )
        return opened

    @property
    def can_fly(self) -> bool:
        return any(done.steps and done.stage in self.FINAL_STAGES for done in self.card.training)

    @property
    def digest(self) -> str:
        return digest(self.folder / WEIGHTS)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return read_tokenizer(self.folder)

    def build(self) -> Any:
        """The network, without its weights."""
        raise NotImplementedError

    def model(self) -> Any:
        from vln_core.runtime import uninitialised

        try:
            with uninitialised():
                model = self.build()
        except (ValueError, TypeError, RuntimeError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise InputError(f"{self.folder / CARD} describes no model: {reason}") from None
        load_weights(model, self.folder)
        return model.eval()


def _folder(name: str, files: tuple[str, ...]) -> Path:
    folder = Path(name).expanduser().absolute()
    if not folder.is_dir():
        raise InputError(f"checkpoint '{name}' is not a folder; for the Hub, write {HUB}OWNER/NAME")
    if (folder / "checkpoint").is_dir():  # a training run, or one of its stages
        folder /= "checkpoint"
    if missing := [file for file in files if not (folder / file).is_file()]:
        raise InputError(f"checkpoint {folder} has no {missing[0]}")
    return folder


def fetch(name: str, *files: str) -> Path:
    """A pretrained part's folder: `name` is either that or a repository on the Hub."""
    return Path(name) if Path(name).is_dir() else download(name, *files)


def download(repository: str, *files: str) -> Path:
    """Fetch files from the Hub, and return the folder that caches them."""
    from huggingface_hub import hf_hub_download

    try:
        paths = [Path(hf_hub_download(repository, file)) for file in files]
    except Exception as error:  # the Hub's client raises its HTTP library's errors as well
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot download {repository} from the Hub: {reason}") from None
    return paths[0].parent


def read_tokenizer(folder: Path) -> Tokenizer:
    text = read_text(folder / TOKENIZER)
    try:
        return Tokenizer.from_str(text)
    except Exception as error:  # tokenizers raises nothing more specific
        raise InputError(f"{folder / TOKENIZER} is not a tokenizer: {error}") from None


def load_weights(model: "nn.Module", folder: Path) -> None:
    from safetensors.torch import load_file

    shapes = {name: tensor.shape for name, tensor in model.state_dict().items()}
    model.load_state_dict(read_weights(folder, shapes, load_file))


def read_weights(
    folder: Path, shapes: Mapping[str, tuple[int, ...]], load: Callable[[Path], dict[str, Any]]
) -> dict[str, Any]:
    """Strictly: just those names and shapes, and only finite numbers."""
    path = folder / WEIGHTS
    try:
        stored = load(path)
    except (SafetensorError, OSError, TypeError) as error:  # numpy lacks some of torch's types
        raise InputError(f"{path} is damaged: {error}") from None
    for name in sorted(shapes.keys() | stored.keys()):
        if name not in stored or name not in shapes:
            fault = "lacks" if name in shapes else "has the unexpected tensor"
            raise InputError(f"{path} does not match {CARD}: it {fault} '{name}'")
        if (found := list(stored[name].shape)) != (wanted := list(shapes[name])):
            raise InputError(f"{path} does not match {CARD}: '{name}' is {found}, not {wanted}")
        if not math.isfinite(stored[name].sum()):
            raise InputError(f"{path} is damaged: '{name}' holds numbers that are not finite")
    return stored


def save(folder: Path, card: Config, model: "nn.Module", tokenizer: Tokenizer | None) -> None:
    from safetensors.torch import save_file

    with atomic(folder) as draft:
        draft.mkdir()
        (draft / CARD).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")
        save_file({name: t.contiguous() for name, t in model.state_dict().items()}, draft / WEIGHTS)
        shutil.copymode(draft / CARD, draft / WEIGHTS)  # safetensors makes its file private
        if tokenizer:
            tokenizer.save(str(draft / TOKENIZER))
