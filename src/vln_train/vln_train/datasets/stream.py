"""Reading a JSON file of any size, one item at a time."""

from codecs import BOM_UTF8
from collections.abc import Generator
from pathlib import Path
from typing import Any

import ijson

from vln_core.config import read_text
from vln_core.errors import InputError

_NAMES = "image_path", "episode_id", "id"


def items(path: Path, prefix: str) -> Generator[Any, None, None]:
    """`prefix` is ijson's: `item` for a list, and `episodes.item` for a list under that key."""
    where, number = "at its start", 0
    try:
        with path.open("rb") as file:
            file.seek(len(BOM_UTF8) * (file.read(len(BOM_UTF8)) == BOM_UTF8))
            for number, item in enumerate(ijson.items(file, prefix, use_float=True), 1):
                yield item
                where = f"after episode {name_of(item, number)}"
    except (ijson.JSONError, UnicodeError) as error:
        if not number:
            read_text(path)  # another encoding is the likelier cause
        reason = str(error).strip().partition("\n")[0].partition("\\n")[0].removeprefix("b'")
        raise InputError(f"{path} is cut short or not JSON, {where}: {reason}") from None


def name_of(item: Any, number: int) -> str:
    names = [item[key] for key in _NAMES if key in item] if isinstance(item, dict) else [item]
    return str(names[0])[:200] if names else f"number {number}"
