"""A flown episode, and the flights file."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vln_core.episode import Episode
from vln_core.files import write_text
from vln_core.messages import Outcome
from vln_core.mission import Ending


@dataclass(frozen=True)
class Flight:
    episode: Episode
    outcome: Outcome
    story: dict[str, Any] | None = None  # as the report shows it


def write_flights(path: Path, flights: Iterable[Flight]) -> None:
    records = (
        {
            "version": 1,
            "episode": flight.episode.id,
            "actions": flight.outcome.actions,
            "path": [[round(value, 3) for value in point] for point in flight.outcome.path],
            "stopped": flight.outcome.ending is Ending.STOPPED,
            "time": round(flight.outcome.seconds, 2),
            "ending": flight.outcome.ending.value,
            "vetoes": flight.outcome.vetoes,
        }
        for flight in flights
    )
    write_text(path, "".join(json.dumps(record) + "\n" for record in records))
