"""Demonstrations on disk, from a dataset or from the towns' expert, read back a step at a time."""

import copy
import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from lightvln_node.model.network import LightVLN
from lightvln_node.model.tuned import use_integers
from lightvln_node.presets import ModelConfig
from vln_core.actions import ACTION_SPACES
from vln_core.errors import InputError
from vln_core.files import atomic
from vln_core.images import read_image
from vln_core.runtime import suits_int16
from vln_sim.expert import Expert
from vln_sim.scenes import scene_of
from vln_train.datasets.dataset import Dataset
from vln_train.datasets.layout import ROUTES
from vln_train.lightvln.batches import Array, Step, Trajectory
from vln_train.lightvln.expert_flights import Entry
from vln_train.lightvln.labels import Sight, observe
from vln_train.rows import Rows
from vln_train.team import Team

VERSION = 1  # of the cache's layout


@dataclass
class _Sights:
    rows: Rows
    number: int

    def __getitem__(self, step: int) -> Sight:
        [row] = self.rows.read(self.number, step, 1)
        return Sight(*(row[name] for name in Sight._fields))


class Library:
    """Pictures are decoded and resized once. Memory holds 16 bytes for each episode."""

    def __init__(
        self, folder: Path, entries: Iterable[Entry], dataset: Dataset | None, team: Team
    ) -> None:
        """`folder` is named for these entries. With no dataset, they are in towns."""
        self._folder, self._dataset, self._team = folder / f"index-{VERSION}", dataset, team
        if not (self._folder.exists() or team.rank):
            self._index(entries)
        team.wait()
        self.starts, self._offsets = np.load(self._folder / "starts.npy").T
        self.history: Rows | None = None

    def __len__(self) -> int:
        return len(self.starts) - 1

    def entry(self, number: int) -> Entry:
        first, end = self._offsets[number : number + 2]
        text = np.fromfile(self._folder / "episodes.jsonl", np.uint8, end - first, offset=first)
        return Entry.model_validate_json(text.tobytes())

    def trajectory(self, number: int) -> Trajectory:
        entry = self.entry(number)
        classes = [self._classes[action] for action in entry.episode.actions]
        steps = list(map(Step, entry.legs or [0] * len(classes), classes, classes))
        summaries = self.history.read(number) if self.history else None
        return Trajectory(entry.episode, steps, _Sights(self._sights, number), summaries)

    def cache_frames(self, config: ModelConfig) -> None:
        self._classes = {a.id: n for n, a in enumerate(ACTION_SPACES[config.action_space])}
        view, patches = config.view, config.grid[0] * config.grid[1]
        row = self._row((np.uint8, (view.height, view.width, 3)), patches)
        name = _named("frames", view.model_dump_json().encode(), str(row).encode())

        def make(number: int) -> Array:
            return np.array(list(self._look(self.entry(number), config)), row)

        self._sights = self._rows(name, row).fill(make, self._team, self._team.threads)
        self.history = None

    def cache_features(self, model: LightVLN, autocast: Callable[[], Any]) -> None:
        """From here on, a sight's frame is what the frozen encoder makes of it."""
        frames, patches = self._sights, model.config.grid[0] * model.config.grid[1]
        row = self._row((np.float16, (patches, model.config.features)), patches)
        weights = (t.cpu().contiguous().numpy().data for t in model.encoder.state_dict().values())
        encoder = model.encoder
        if suits_int16(encoder, model.act.device):
            use_integers(encoder := copy.deepcopy(encoder))

        def make(number: int) -> Array:
            seen = frames.read(number)
            rows = np.empty(len(seen), row)
            rows["mask"], rows["target"] = seen["mask"], seen["target"]
            rows["frame"] = _in_pieces(encoder, seen["frame"], model, autocast)
            return rows

        name = _named("features", frames.folder.name.encode(), *weights)
        self._sights = self._rows(name, row).fill(make, self._team)

    def cache_history(self, model: LightVLN, autocast: Callable[[], Any], folder: Path) -> None:
        """Each frame's summary m̄."""

        def make(number: int) -> Array:
            frames = self._sights.read(number)["frame"]
            return _in_pieces(
                lambda x: model.memory.tokenizer(model.see(x)), frames, model, autocast
            )

        rows = Rows(folder, self.starts, (np.float16, (model.config.features,)))
        self.history = rows.fill(make, self._team)

    def _row(self, frame: Any, patches: int) -> np.dtype[Any]:
        labels = not self._dataset  # only a town has them
        shapes = [frame, (np.float32, (patches * labels,)), (np.float32, (3 * labels,))]
        return np.dtype([(name, *shape) for name, shape in zip(Sight._fields, shapes, strict=True)])

    def _rows(self, name: str, row: np.dtype[Any]) -> Rows:
        return Rows(self._folder.with_name(name), self.starts, row)

    def _look(self, entry: Entry, config: ModelConfig) -> Iterator[Sight]:
        episode, none = entry.episode, np.empty(0, np.float32)
        if not self._dataset:
            targets = Expert.of(scene := scene_of(episode), episode).targets
            for pose, leg in zip(episode.poses(ROUTES), entry.legs, strict=True):
                yield observe(scene, pose, targets[leg], config, True)
            return
        try:
            for picture in self._dataset.pictures(episode):
                yield Sight(config.view.fit(read_image(*picture)), none, none)
        except InputError as error:
            raise self._dataset.fault(episode.id, error) from None

    def _index(self, entries: Iterable[Entry]) -> None:
        def write(file: Any) -> Iterator[tuple[int, int]]:
            yield 0, 0
            for entry in entries:
                yield (
                    len(entry.episode.actions),
                    file.write(entry.model_dump_json().encode() + b"\n"),
                )

        with atomic(self._folder) as draft:
            draft.mkdir()
            with (draft / "episodes.jsonl").open("wb") as file:
                sizes = np.fromiter(write(file), np.dtype((np.int64, 2)))
            np.save(draft / "starts.npy", sizes.cumsum(axis=0))


@torch.no_grad()
def _in_pieces(work: Callable[[Any], Any], frames: Array, model: LightVLN, autocast: Any) -> Array:
    pieces = torch.tensor(frames, device=model.act.device).split(32)
    with autocast():
        made = torch.cat([work(piece) for piece in pieces]).half()
    if not made.isfinite().all():
        raise InputError("the encoder's features overflow float16, so they cannot be cached")
    return made.cpu().numpy()


def _named(kind: str, *parts: Any) -> str:
    digest = hashlib.sha256(str(VERSION).encode())
    for part in parts:
        digest.update(part)
    return f"{kind}-{digest.hexdigest()[:16]}"
