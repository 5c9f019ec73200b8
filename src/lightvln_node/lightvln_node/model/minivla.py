"""MiniVLA, which the paper starts from: the original `.pt`, or its conversion for transformers."""

import re
from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from lightvln_node.model.network import LightVLN
from lightvln_node.model.pretrained import decoder_tensors, tower_blocks
from lightvln_node.presets import ModelConfig
from vln_core.checkpoint import TOKENIZER
from vln_core.errors import InputError
from vln_core.ledger import Ledger, fill, read_torch_file

# From the original's names to the converted ones.
_RENAMED = {
    "dino_featurizer": "featurizer",
    "siglip_featurizer": "fused_featurizer",
    r"^llm_backbone\.llm": "language_model",
    r"\.gamma$": ".scale_factor",
    **{rf"^projector\.projector\.{2 * n}": f"projector.fc{n + 1}" for n in range(3)},
}
_TOWERS = "vision_backbone.featurizer", "vision_backbone.fused_featurizer"
_PROJECTOR = {"hidden.0": "fc1", "hidden.2": "fc2", "last": "fc3"}


class MiniVLA:
    def __init__(self, path: Path) -> None:
        """`path` is the `.pt`, or a folder with that or with safetensors."""
        folder = path if path.is_dir() else path.parent
        patterns = "*.safetensors", "*.pt", "checkpoints/*.pt"
        found = (sorted(folder.glob(each)) for each in patterns) if path.is_dir() else [[path]]
        files = next(filter(None, found), [])
        self._converted = bool(files) and files[0].suffix == ".safetensors"
        if not (self._converted or len(files) == 1) or not files[0].is_file():
            raise InputError(f"{path} should be MiniVLA's .pt file, or a folder of its safetensors")
        self.tokenizer = folder if (folder / TOKENIZER).is_file() else None
        self._path, self.published = path, Ledger(dict(self._read(files)), path)

    def model(self, config: ModelConfig) -> LightVLN:
        if [tower.family for tower in config.towers] != ["dinov2", "siglip"]:
            raise InputError("MiniVLA fits the paper preset")
        towers = [tower.model_copy(update={"rounded": self._converted}) for tower in config.towers]
        model, published = (
            LightVLN(config.model_copy(update={"towers": tuple(towers)})),
            self.published,
        )
        unused = [r"language_model\.lm_head\."]  # it is tied to the embedding
        for name, tower, module in zip(_TOWERS, towers, model.encoder.children(), strict=True):
            # Unlike transformers, timm adds no position to the class token.
            kinds = ["cls_token", "reg_token"] * bool(tower.prefix)
            positions = published[f"{name}.pos_embed"][0]
            ours = {
                "embed.weight": published[f"{name}.patch_embed.proj.weight"]
                .permute(0, 2, 3, 1)
                .flatten(1),
                "embed.bias": published[f"{name}.patch_embed.proj.bias"],
                "positions": positions,
                "prefix": torch.cat([positions[:0], *(published[f"{name}.{k}"][0] for k in kinds)]),
            }
            fill(
                module, ours | tower_blocks(published, f"{name}.blocks", "timm", tower), self._path
            )
            unused.append(rf"{name}\.(blocks\.{tower.layers}|norm|attn_pool)\.")
        projector = {
            f"{ours}.{kind}": published[f"projector.{theirs}.{kind}"]
            for ours, theirs in _PROJECTOR.items()
            for kind in ("weight", "bias")
        }
        fill(model.projector, projector, self._path)
        root = "language_model.model."
        fill(model.decoder, decoder_tensors(published, root, config.decoder), self._path)
        fill(model.embedding, {"weight": published[f"{root}embed_tokens.weight"]}, self._path)
        self.unused = published.close("|".join(unused))
        return model

    def _read(self, files: list[Path]) -> Iterator[tuple[str, Tensor]]:
        for file in files if self._converted else ():
            try:
                yield from load_file(file).items()
            except SafetensorError as error:
                raise InputError(f"{file} is damaged: {error}") from None
        for part, tensors in () if self._converted else read_torch_file(files[0], "model").items():
            if not isinstance(tensors, dict):
                raise InputError(f"{files[0]} should hold a dictionary for each part of MiniVLA")
            for name, tensor in tensors.items():
                name = f"{part}.{name}"
                for theirs, ours in _RENAMED.items():
                    name = re.sub(theirs, ours, name)
                yield name, tensor
