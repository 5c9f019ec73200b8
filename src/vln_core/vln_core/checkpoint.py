"""Checkpoint folders: a JSON card, safetensors weights and a tokenizer. None of them runs code."""

from pathlib import Path
from typing import TYPE_CHECKING

from safetensors import SafetensorError
from tokenizers import Tokenizer

from vln_core.config import Config, read_text
from vln_core.errors import InputError
from vln_core.files import atomic

if TYPE_CHECKING:  # launch files read cards, and should not wait for torch
    from torch import nn

CARD, WEIGHTS, TOKENIZER = "config.json", "model.safetensors", "tokenizer.json"
HUB = "hf:"


def locate(name: str) -> Path:
    """The folder for a path, or for `hf:OWNER/NAME` on the Hugging Face Hub."""
    if name.startswith(HUB):
        return download(name.removeprefix(HUB), CARD, WEIGHTS, TOKENIZER)
    folder = Path(name).expanduser().absolute()
    if not folder.is_dir():
        raise InputError(f"checkpoint '{name}' is not a folder; for the Hub, write {HUB}OWNER/NAME")
    if (folder / "checkpoint").is_dir():  # a training run, or one of its stages
        folder /= "checkpoint"
    if missing := [file for file in (CARD, WEIGHTS, TOKENIZER) if not (folder / file).is_file()]:
        raise InputError(f"checkpoint {folder} has no {missing[0]}")
    return folder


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
    """Load strictly: the same names and shapes as the model's, and only finite numbers."""
    from safetensors.torch import load_file

    path = folder / WEIGHTS
    try:
        stored = load_file(path)
    except (SafetensorError, OSError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
    expected = model.state_dict()
    for name in sorted(expected.keys() | stored.keys()):
        if name not in stored or name not in expected:
            fault = "lacks" if name in expected else "has the unexpected tensor"
            raise InputError(f"{path} does not match {CARD}: it {fault} '{name}'")
        if stored[name].shape != expected[name].shape:
            found, wanted = list(stored[name].shape), list(expected[name].shape)
            raise InputError(f"{path} does not match {CARD}: '{name}' is {found}, not {wanted}")
        if not stored[name].sum().isfinite():
            raise InputError(f"{path} is damaged: '{name}' holds numbers that are not finite")
    model.load_state_dict(stored)


def save(folder: Path, card: Config, model: "nn.Module", tokenizer: Tokenizer) -> None:
    from safetensors.torch import save_file

    with atomic(folder) as draft:
        draft.mkdir()
        (draft / CARD).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")
        save_file({name: t.contiguous() for name, t in model.state_dict().items()}, draft / WEIGHTS)
        tokenizer.save(str(draft / TOKENIZER))
