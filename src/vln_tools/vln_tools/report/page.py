"""The page itself, from bags or from evaluations' folders."""

import base64
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict

from vln_core.config import Config
from vln_core.errors import InputError
from vln_core.files import write_text

SCORES, STORIES, PAGE = "scores.json", "stories.json", "report.html"
CONTROLS = "blind", "swapped"  # each is an evaluation in a folder of that name


class _Stored(Config):
    model_config = ConfigDict(extra="allow")
    version: Literal[1]
    flights: list[dict[str, Any]]


class _Scores(_Stored):
    strict: dict[str, Any]
    scenes: dict[str, Any]
    notes: list[str] = []


def of_paths(paths: Sequence[Path], mission: int | None = None) -> dict[str, Any]:
    evaluations = [(path / SCORES).is_file() for path in paths]
    if all(evaluations):
        return of_evaluations(paths)
    if len(paths) > 1:
        other = paths[evaluations.index(False)]
        raise InputError(f"only evaluations go side by side, and {other} has no {SCORES}")
    from vln_tools.replay.log import Log
    from vln_tools.report.flights import of_bag

    return of_bag(Log(paths[0]), mission)


def of_evaluations(folders: Sequence[Path]) -> dict[str, Any]:
    runs: list[dict[str, Any]] = []
    for folder in folders:
        controls = [
            _scores(folder / name) for name in CONTROLS if (folder / name / SCORES).is_file()
        ]
        stories = _Stored.read(folder / STORIES).flights
        runs.append(_scores(folder) | {"flights": stories, "controls": controls})
    notes = list(dict.fromkeys(note for run in runs for note in run["notes"]))
    return {"title": " and ".join(run["name"] for run in runs), "runs": runs, "notes": notes}


def write(file: Path, data: dict[str, Any]) -> None:
    """Users' text travels as JSON, and the script only ever sets it as text."""
    style, script = (
        (Path(__file__).parent / name).read_text("utf-8") for name in ("page.css", "page.js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    policy += f"script-src 'sha256-{digest}'"
    text = json.dumps(
        json.loads(json.dumps(data), parse_constant=lambda _: None), separators=(",", ":")
    )
    escaped = text.replace("<", "\\u003c")
    write_text(
        file,
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>aerial-vln</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f'<meta name="viewport" content="width=device-width"><style>{style}</style><body>'
        f'<script type="application/json" id="data">{escaped}</script><script>{script}</script>',
    )


def _scores(folder: Path) -> dict[str, Any]:
    scores = _Scores.read(folder / SCORES).model_dump(exclude={"flights"})
    return scores | {"name": folder.resolve().name}
