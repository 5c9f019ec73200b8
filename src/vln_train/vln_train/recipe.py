"""What every model's training recipe has."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from vln_core.config import Config, read_yaml
from vln_core.errors import InputError
from vln_sim.town import FIRST_UNSEEN
from vln_train.loop import Schedule

R = TypeVar("R", bound="Recipe")


class Stage(Config):
    name: str
    steps: PositiveInt | None = None
    """Updates. Only a stage that has epochs may leave this out."""
    batch: PositiveInt = 256
    """Samples per update over all processes."""
    micro_batch: PositiveInt = 16
    rate: PositiveFloat | None = None
    """The peak learning rate; by default, the paper's."""
    muon: bool = False
    """Train the hidden matrices with Muon, in AdamW's place."""
    weight_decay: NonNegativeFloat = 0.01
    schedule: Schedule = Schedule()


class Lora(Config):
    rank: PositiveInt = 64
    alpha: PositiveFloat = 16
    dropout: float = Field(default=0.05, ge=0, lt=1)


class Recipe(Config):
    version: Literal[1] = 1
    model: dict[str, Any] = {}
    """Replaces fields of the model's configuration."""
    seed: int = Field(default=0, ge=0, lt=2**31)
    towns: int = Field(default=200, gt=0, le=FIRST_UNSEEN)
    """Train in the towns whose seeds are below this."""
    stages: Sequence[Stage] = Field(min_length=1)

    @classmethod
    def read(cls: type[R], path: Path) -> R:
        return cls.parse(_extended(path), path)

    def shortened(self: R, steps: int | None, batch: int | None) -> R:
        """For a trial: with that many updates, or that batch, in every stage."""
        changes = {name: value for name, value in [("steps", steps), ("batch", batch)] if value}
        stages = [stage.model_copy(update=changes) for stage in self.stages]
        return self.model_copy(update={"stages": stages})


def _extended(path: Path, extending: tuple[Path, ...] = ()) -> dict[str, Any]:
    """A file's values, over those of the file that it extends."""
    if path.resolve() in extending:
        raise InputError(f"{path} extends itself")
    values = read_yaml(path)
    base = values.pop("extends", None)
    inherited = _extended(path.parent / str(base), (*extending, path.resolve())) if base else {}
    return merged(inherited, values)


def merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: merged(under.get(key), value) for key, value in over.items()}
