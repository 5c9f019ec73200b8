"""A stage's figures: a line of JSON now and then, and the same for TensorBoard."""

import json
import time
from collections import defaultdict
from pathlib import Path

import torch
from tensorboard.summary import Writer

from vln_core.runtime import peak_gb

EVERY = 50  # updates


class Log:
    """Means since the last line. With no folder, nothing is written."""

    def __init__(self, folder: Path | None) -> None:
        self.latest: dict[str, float] = {}
        self._folder, self._board = folder, folder and Writer(str(folder / "tensorboard"))
        self._figures: dict[str, list[torch.Tensor]] = defaultdict(list)
        self._began = self._since = time.monotonic()
        self.samples, self.waited = 0, 0.0  # since the last line; the second is for data

    def add(self, figures: dict[str, torch.Tensor]) -> None:
        for name, figure in figures.items():
            self._figures[name].append(figure.detach())

    def write(self, step: int) -> None:
        means = {name: torch.stack(each).mean().item() for name, each in self._figures.items()}
        now = time.monotonic()
        speed = {"samples_per_s": self.samples, "waiting": self.waited}
        means |= {name: amount / (now - self._since) for name, amount in speed.items()}
        self.latest = {
            name: round(mean, 4) for name, mean in (means | {"peak_gb": peak_gb()}).items()
        }
        self._figures.clear()
        self._since, self.samples, self.waited = now, 0, 0.0
        if self._folder and self._board:
            line = {"step": step, "seconds": round(now - self._began, 1), **self.latest}
            with (self._folder / "log.jsonl").open("a", encoding="utf-8") as file:
                print(json.dumps(line), file=file)
            for name, value in self.latest.items():
                self._board.add_scalar(name, value, step)
            self._board.flush()

    def close(self) -> None:
        if self._board:
            self._board.close()
