"""Writing results so that a crash leaves no half file and a rerun destroys nothing."""

import shutil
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
    scratch = Path(tempfile.mkdtemp(dir=path.parent, prefix=f".{path.name}."))
    try:
        draft = scratch / path.name
        yield draft
        if draft.is_dir() and path.is_dir():  # a rename cannot replace a folder that has files
            path.rename(scratch / f"{path.name}.old")
        draft.replace(path)
    finally:
        shutil.rmtree(scratch)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8")
