"""LightVLN's checkpoints, and the exports that fly in their place."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from safetensors import SafetensorError, safe_open

from lightvln_node.presets import ModelConfig
from vln_core.checkpoint import CARD, TOKENIZER, Checkpoint
from vln_core.config import Config
from vln_core.errors import InputError
from vln_core.language import Tokens

if TYPE_CHECKING:
    from lightvln_node.model.network import LightVLN

EXPORT, START, STEP = "export.json", "start.onnx", "step.onnx"


class Verification(Config):
    """A precision or an export agreed with these weights in float32."""

    version: Literal[1]
    weights: str
    """Their SHA-256."""
    precision: Literal["float32", "float16", "int8", "float8"]
    weights_only: bool = False
    """Its int8 kept the layers' inputs in 16 bits, as on a processor without VNNI."""
    data: str
    steps: int


class LightVLNCheckpoint(Checkpoint[ModelConfig]):
    NAME, CONFIG = "lightvln", ModelConfig
    NANO = Path(__file__).parent / "weights" / "nano"
    FINAL_STAGES = ("base", "stage2", "dagger")

    def __init__(self, name: str) -> None:
        exported = name != "nano" and (Path(name).expanduser() / EXPORT).is_file()
        super().__init__(name, (CARD, TOKENIZER, START, STEP) if exported else ())
        self.export = Verification.read(self.folder / EXPORT) if exported else None
        if self.tokenizer.get_vocab_size() > self.config.decoder.vocabulary:
            raise InputError(
                f"checkpoint {self.folder}: the tokenizer has more words than the model"
            )

    @property
    def digest(self) -> str:
        return self.export.weights if self.export else super().digest

    def encode(self, instruction: str) -> Tokens:
        return self.config.encode(self.tokenizer, instruction)

    def build(self) -> "LightVLN":
        from lightvln_node.model.network import LightVLN

        if self.export:
            raise InputError(f"{self.folder} is an export, which only flies; name its checkpoint")
        return LightVLN(self.config)

    def sizes_file(self, precision: str) -> Path:
        return self.folder / f"{precision}.safetensors"

    def sizes(self, precision: str) -> dict[str, Any]:
        """What `vln verify` measured of each layer's inputs, if that precision then agreed."""
        from vln_core.runtime import is_weights_only

        path = self.sizes_file(precision)
        try:
            with safe_open(path, "pt") as file:
                verification = Verification.parse((file.metadata() or {}).get("verified"), path)
                same_kind = verification.weights_only == is_weights_only(precision)
                if verification.weights == self.digest and same_kind:
                    return {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except (FileNotFoundError, SafetensorError):
            pass
        raise InputError(
            f"{precision} has not been checked for these weights on this kind of processor; run "
            f"`vln verify --checkpoint {self.folder} --precision {precision}` on your episodes"
        )
