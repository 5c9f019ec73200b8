"""Writing results so that a crash leaves no half file and a rerun destroys nothing."""

import fcntl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vln_core.errors import InputError


def refuse_to_overwrite(path: Path, force: bool = False) -> None:
    holds_results = any(path.iterdir()) if path.is_dir() else path.exists()
    if holds_results and not force:
        raise InputError(f"{path} already exists; choose another --out, or pass --force")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path whose file or folder becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as scratch:
            draft = Path(scratch, path.name)
            yield draft
            if draft.is_dir() and path.is_dir():  # a rename cannot replace a folder that has files
                path.rename(Path(scratch, f"{path.name}.old"))
            draft.replace(path)
    except OSError as error:
        if f".{path.name}." in str(error.filename):
            error.filename = str(path)
        raise


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep a second command from working in this file's folder at the same time."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another command is still writing in {path.parent}") from None
        yield


def write_text(path: Path, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8")
