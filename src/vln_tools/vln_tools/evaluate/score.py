"""`vln score`: any agent's flights, with no simulator."""

import gc
from collections.abc import Iterator
from pathlib import Path

from vln_core.errors import InputError
from vln_core.flight import Flight
from vln_tools.evaluate import results
from vln_tools.evaluate.flights_file import Reader
from vln_tools.output import Result
from vln_train.datasets.dataset import Dataset


def run(dataset: Dataset, file: Path, protocol: str) -> Result:
    results.official_for(dataset.layout, protocol)
    gc.disable()  # millions of small objects are made, and none of them in a cycle
    try:
        return _scored(dataset, file, protocol)
    finally:
        gc.enable()


def _scored(dataset: Dataset, file: Path, protocol: str) -> Result:
    episodes = dataset.distinct()
    reader = Reader(episodes, dataset.layout)
    if not (lines := list(reader.lines(file))):
        raise InputError(f"{file} holds no flights")
    order = sorted(range(len(lines)), key=lambda n: lines[n][0].scene)  # each town is built once

    def flights() -> Iterator[Flight]:
        for number in order:
            flight = reader.flight(*lines[number])
            yield flight if flight.checked or dataset.layout.protocol else _in_its_scene(flight)

    report = results.scores(flights(), episodes, dataset.layout, protocol)
    rows = dict(zip(order, report["flights"], strict=True))
    report["flights"] = [rows[number] for number in range(len(lines))]
    return report, results.describe(report)


def _in_its_scene(flight: Flight) -> Flight:
    from vln_sim.scenes import scene_of

    flight.contact, flight.checked = scene_of(flight.episode).first_contact(flight.path), True
    return flight
