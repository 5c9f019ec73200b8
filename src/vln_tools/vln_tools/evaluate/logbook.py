"""The flights of an evaluation so far, kept on disk so that an interrupted one resumes."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.files import write_text
from vln_core.flight import Flight
from vln_tools.evaluate.flights_file import Line, Reader, line_of
from vln_train.datasets.layout import Layout

LOGBOOK = "unfinished.jsonl"


class Logbook:
    """Its first line holds the run's inputs, and the others its flights."""

    def __init__(
        self, folder: Path, inputs: Mapping[str, Any], episodes: Sequence[Episode], layout: Layout
    ) -> None:
        self.path, self._layout, self._reader = folder / LOGBOOK, layout, Reader(episodes, layout)
        self._inputs, self.flights = {"version": 1, **inputs}, dict[str, Flight]()
        if not self.path.exists():
            return
        whole = self.path.read_bytes().rpartition(b"\n")[0]  # the last line may be cut short
        first, *rest = whole.decode(errors="replace").split("\n")
        if first != json.dumps(self._inputs):
            changed = [k for k, v in self._inputs.items() if json.dumps({k: v})[1:-1] not in first]
            raise InputError(
                f"{folder} holds an unfinished run with other {' and '.join(changed) or 'inputs'}; "
                "choose another --out, or pass --force to start again"
            )
        for text in rest:
            self._keep(Line.parse(text, self.path))
        os.truncate(self.path, len(whole) + 1)

    def add(self, flight: Flight) -> None:
        if not self.path.exists():
            write_text(self.path, json.dumps(self._inputs) + "\n")
        text = json.dumps(line_of(flight, self._layout) | {"story": flight.story})
        with self.path.open("a", encoding="utf-8") as file:
            print(text, file=file)
        self._keep(Line.parse(text, self.path))  # so that resuming changes no figure

    def _keep(self, line: Line) -> None:
        self.flights[line.episode] = self._reader.flight(*self._reader.check(line))
