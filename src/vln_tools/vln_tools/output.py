"""Results go to stdout, progress to stderr, and files to a folder that holds no earlier ones."""

import json
import secrets
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from vln_core.errors import InputError
from vln_core.files import refuse_to_overwrite

T = TypeVar("T")
Result = tuple[dict[str, Any], str]  # for programs, and for people


def show(result: Result, as_json: bool) -> None:
    print(json.dumps(result[0]) if as_json else result[1], flush=True)


def note(text: object) -> None:
    print(text, file=sys.stderr, flush=True)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    from rich import console, progress

    terminal = console.Console(stderr=True)
    quiet = not terminal.is_terminal
    return progress.track(
        items, description, total, console=terminal, transient=True, disable=quiet
    )


def table(rows: Sequence[Sequence[object]]) -> str:
    """The first column aligned left, and the others right."""
    cells = [[str(cell) for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in cells
    )


def folder_for(command: str, out: Path | None, force: bool = False) -> Path:
    if out is None:
        return Path("runs", f"{command}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}")
    if any(path.is_file() for path in (out, *out.parents)):
        raise InputError(f"--out {out} must be a folder, and a file is in the way")
    refuse_to_overwrite(out, force)
    return out
