"""Tables that people type, or save from a spreadsheet in any country."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from vln_core.config import read_text
from vln_core.errors import InputError


def read_table(
    file: Path, needed: Collection[str], numbers: Collection[str] = ()
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's filled cells by column, after words that name the row in an error."""
    text = re.sub(r"\A(sep=.\n)?\s*", "", read_text(file))
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num, row) for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise InputError(f"{file}, line {reader.line_num}: {error}") from None
    columns = [name.strip().lower() for name in rows[0][1]] if rows else []
    if any(columns.count(name) != 1 for name in [*needed, *filter(None, columns)]):
        raise InputError(f"{file} should begin with its columns, each once: {', '.join(needed)}")
    for line, row in rows[1:]:
        if "".join(row[len(columns) :]).strip():
            raise InputError(f"{file}, line {line}: it has more cells than there are columns")
        cells = {name: c.strip() for name, c in zip(columns, row, strict=False) if c.strip()}
        for name in cells.keys() & numbers if delimiter != "," else ():
            cells[name] = cells[name].replace(",", ".")  # there, a comma may be the decimal point
        if empty := [name for name in needed if name not in cells]:
            raise InputError(f"{file}, line {line}: '{empty[0]}' is missing")
        yield f"{file}, line {line}", cells
