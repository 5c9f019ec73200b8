"""The base of all settings and stored records: validated once, with errors in plain words."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from vln_core.errors import InputError

C = TypeVar("C", bound="Config")
T = TypeVar("T")
LONGEST_QUOTE, LONGEST_YAML = 60, 500_000


class Config(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    @classmethod
    def parse(cls: type[C], values: Any, source: object) -> C:
        """Validate a mapping or JSON text. `source` says in an error where it came from."""
        try:
            if isinstance(values, str):
                return cls.model_validate_json(values)
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(f"{source}: " * bool(source) + _explain(error)) from None

    def part(self, kind: type[C]) -> C:
        """Those of these settings that `kind` has."""
        return kind(**{name: getattr(self, name) for name in kind.model_fields})

    @classmethod
    def read(cls: type[C], path: Path) -> C:
        return cls.parse(read_text(path), path)


class Record(Config):
    """A part of someone else's file, which may hold more than we read."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def read_json(path: Path, form: TypeAdapter[T]) -> T:
    try:
        return form.validate_json(read_text(path))
    except ValidationError as error:
        raise InputError(f"{path}: {_explain(error)}") from None


def read_yaml(path: Path) -> dict[str, Any]:
    if not isinstance(values := read_any_yaml(path), dict):
        raise InputError(f"{path} should hold `name: value` lines")
    return values


def read_any_yaml(path: Path) -> Any:
    """YAML 1.2, in which `1e-4` is a number and a repeated key is an error."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    if len(text := read_text(path)) > LONGEST_YAML:
        raise InputError(f"{path} is too long: the limit is {LONGEST_YAML:,} characters")
    try:
        return YAML(typ="safe").load(text)
    except (YAMLError, ValueError, RecursionError) as error:  # as for the 13th month, or deep lists
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise InputError(f"{path}{line}: {getattr(error, 'problem', 'not valid YAML')}") from None


def _explain(error: ValidationError) -> str:
    # A file from a later release explains its other faults, so its version comes first.
    first = min(error.errors(), key=lambda fault: fault["loc"][:1] != ("version",))
    where = _where(first)
    if first["type"] == "extra_forbidden":
        return f"unknown setting '{where}'"
    problem = first["msg"].removeprefix("Value error, ")
    for other in error.errors():  # a union has a fault for each of its members
        if (
            _where(other) == where
            and other["type"] == "literal_error"
            and other["loc"] != first["loc"]
        ):
            problem += f", or {other['ctx']['expected']}"
    if not where:
        return problem
    if first["type"] == "missing":
        return f"'{where}' is missing"
    return f"{where}={repr(first['input'])[:LONGEST_QUOTE]}: {problem}"


def _where(fault: Any) -> str:
    members = "bool", "float", "constrained-float"  # pydantic names a union's members as places
    return ".".join(
        str(part) for part in fault["loc"] if part not in members and "[" not in str(part)
    )
