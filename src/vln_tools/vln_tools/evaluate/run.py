"""`vln eval`: fly what the folder does not hold yet, then score it and write the report."""

import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from vln_core.episode import Episode, fingerprint
from vln_core.errors import InputError, VehicleError
from vln_core.files import write_text
from vln_core.flight import Flight
from vln_core.protocols import Scores
from vln_tools.evaluate import results, trial
from vln_tools.evaluate.flights_file import write_flights
from vln_tools.evaluate.logbook import LOGBOOK, Logbook
from vln_tools.evaluate.simulators import MOST_SIMULATORS, Fleet, read_scenes
from vln_tools.evaluate.trial import Trial
from vln_tools.output import Result, note, progress
from vln_tools.report import page
from vln_tools.report.flights import judged
from vln_train.datasets.dataset import Dataset


@dataclass
class Evaluation:
    dataset: Dataset
    trial: Trial
    out: Path
    protocol: str = "strict"
    scenes: Path | None = None
    jobs: int | None = None
    timeout: float = 30.0

    def run(self, controls: bool, afresh: bool) -> Result:
        layout, trial = self.dataset.layout, self.trial
        results.official_for(layout, self.protocol)
        if controls and (trial.control or trial.agent != "model"):
            raise InputError("--controls goes with the model, and without --control")
        if bool(self.scenes) != bool(layout.protocol):
            raise InputError(
                "--scenes is for a dataset's episodes; towns need no simulator" if self.scenes
                else f"{layout.name} is flown in AirSim; give each scene's address in --scenes"
            )  # fmt: skip
        inputs = self._inputs()
        logbooks = [self.out / name / LOGBOOK for name in ("", *page.CONTROLS)]
        for logbook in logbooks * afresh:
            logbook.unlink(missing_ok=True)
        flights, failed = self._fly(trial, self.out, inputs)
        others = {}
        for name in page.CONTROLS:
            (self.out / name / page.SCORES).unlink(missing_ok=True)  # it may be another run's
            if controls:
                other, folder = replace(trial, control=name), self.out / name
                others[name] = self._record(other, folder, *self._fly(other, folder, inputs))
        report = self._record(trial, self.out, flights, failed)
        text = f"{results.describe(report, others)}\nflights and scores: {self.out}"
        if any(each["unflown"] for each in [report, *others.values()]):
            text += f"\nto fly the rest, run the same command with --out {self.out}"
        else:
            for logbook in logbooks:
                logbook.unlink(missing_ok=True)
        summaries = {name: each["summary"] for name, each in others.items()}
        files = {"out": str(self.out), "report": str(self.out / page.PAGE)}
        return report | {"controls": summaries} | files, f"{text}\nreport: {files['report']}"

    @cached_property
    def _episodes(self) -> list[Episode]:
        return self.dataset.distinct()

    @cached_property
    def _task(self) -> Any:
        return import_module(f"vln_tools.evaluate.{self.dataset.layout.kind}")

    def _inputs(self) -> dict[str, Any]:
        """All that a flight depends on. The simulators' addresses may change between sittings."""
        if self.scenes:
            read_scenes(self.scenes)
        self.trial.instructions(self._episodes)
        weights = self._task.check(self.trial, self._episodes, self.dataset)
        return {"episodes": fingerprint(self._episodes), "weights": weights}

    def _fly(
        self, trial: Trial, folder: Path, inputs: dict[str, Any]
    ) -> tuple[list[Flight], dict[str, str]]:
        episodes, turn = self._episodes, threading.Lock()
        logbook = Logbook(folder, inputs | asdict(trial), episodes, self.dataset.layout)
        left = [episode for episode in episodes if episode.id not in logbook.flights]
        with progress(trial.control or "flights", len(left)) as advance:

            def done(flight: Flight) -> None:
                with turn:
                    logbook.add(flight)
                    advance()

            try:
                failed = self._fly_those(trial, left, done) if left else {}
            except KeyboardInterrupt:
                note(f"to resume, run the same command with --out {self.out}")
                raise
        if not logbook.flights:
            raise VehicleError(f"nothing was flown: {next(iter(failed.values()))}")
        return [logbook.flights[e.id] for e in episodes if e.id in logbook.flights], failed

    def _fly_those(
        self, chosen: Trial, episodes: Sequence[Episode], done: Callable[[Flight], None]
    ) -> dict[str, str]:
        layout, instructions = self.dataset.layout, chosen.instructions(self._episodes)
        if not self.scenes:
            build, together, jobs = self._task.build, self._task.together(chosen), self.jobs or 1
            for flight in trial.fly(build, chosen, episodes, jobs, instructions, together):
                done(flight)
            return {}
        most = self.jobs or (MOST_SIMULATORS if layout.kind == "route" else 1)
        fleet = Fleet(read_scenes(self.scenes), layout, self.timeout, most)
        remote = import_module(f"vln_tools.evaluate.remote_{layout.kind}")
        remote.Flights(chosen, fleet).fly(episodes, instructions, done)
        return fleet.failed

    def _record(
        self, trial: Trial, folder: Path, flights: list[Flight], failed: dict[str, str]
    ) -> Scores:
        layout = self.dataset.layout
        report = results.scores(flights, self._episodes, layout, self.protocol, failed) | asdict(
            trial
        )
        write_flights(folder / "flights.jsonl", flights, layout)
        write_text(folder / page.SCORES, json.dumps(report, indent=2) + "\n")
        stories = [flight.story or judged(flight) for flight in flights]
        write_text(folder / page.STORIES, json.dumps({"version": 1, "flights": stories}))
        page.write(folder / page.PAGE, page.of_evaluations([folder]))
        return report
