"""Results go to stdout, progress to stderr, and files to a folder that holds no earlier ones."""

import json
import secrets
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from operator import length_hint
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


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[[], None]]:
    """A bar, if stderr is a terminal. Gives what moves it on by one."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bars:
        yield partial(bars.advance, bars.add_task(description, total=total))


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    with progress(description, total or length_hint(items) or None) as advance:
        for item in items:
            yield item
            advance()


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


def folder_to_replace(out: Path, force: bool, mark: str) -> None:
    """For a folder that is written whole. --force replaces only one that holds the file `mark`."""
    folder_for("", out, force)
    if out.is_dir() and any(out.iterdir()) and not (out / mark).exists():
        raise InputError(
            f"{out} holds other things, which --force would delete; choose another --out"
        )
