"""Any file of episodes, ours or a dataset's, told apart by what it holds."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any

from vln_core.episode import Episode, read_episodes
from vln_core.errors import InputError
from vln_core.provenance import digest
from vln_train.datasets import aerialvln, hal13k, openfly
from vln_train.datasets.layout import AERIALVLN, HAL13K, OPENFLY, ROUTES, SEARCHES, Labelled
from vln_train.datasets.stream import items, name_of

READERS: dict[str, Any] = {OPENFLY.name: openfly, AERIALVLN.name: aerialvln}
_LISTED, _KEYED = "item", "episodes.item"


class Dataset:
    def __init__(self, path: Path, root: Path | None = None) -> None:
        """`root` holds its pictures or folders, if they are not beside the file or one level up."""
        if path.is_dir() or (root and not root.is_dir()):
            fault = f"{path} is a folder" if path.is_dir() else f"--root {root} is not a folder"
            raise InputError(f"{fault}; name the JSON file that lists the episodes")
        self.path, home = path, path.absolute().parent
        self.roots = [root] if root else [home, home.parent]
        with path.open("rb") as file:
            opening = file.read(4096).removeprefix(BOM_UTF8).lstrip()
        self._prefix = _LISTED if opening.startswith(b"[") else _KEYED
        with closing(items(path, self._prefix)) as stream:
            first = next(stream, None)
        if first is None:
            raise InputError(f"{path} holds no episodes")
        keys = first if isinstance(first, dict) else {}
        if self._prefix == _LISTED:
            self.layout = (
                HAL13K if isinstance(first, str) or "traj_folder_path" in keys else OPENFLY
            )
        elif "start_position" in keys or "episode_id" in keys:
            self.layout = AERIALVLN
        else:
            self.layout = SEARCHES if keys.get("search") else ROUTES

    @property
    def digest(self) -> str:
        return digest(self.path)

    def require(self, kind: str) -> None:
        if self.layout.kind != kind:
            theirs = "LightVLN's routes" if kind == "search" else "AeroDuo's searches"
            raise InputError(f"{self.path} holds {theirs}, and is not from `vln episodes {kind}`")

    def episodes(self) -> Iterator[Episode]:
        for entry in self.entries():
            if isinstance(entry, InputError):
                raise entry
            yield entry

    def distinct(self) -> list[Episode]:
        """All of them, for evaluation. The second with an id is `ID#2`."""
        episodes, seen = [], Counter[str]()
        for episode in self.episodes():
            seen[episode.id] += 1
            again = {"id": f"{episode.id}#{seen[episode.id]}"}
            episodes.append(episode.model_copy(update=again) if seen[episode.id] > 1 else episode)
        return episodes

    def entries(self) -> Iterator[Episode | InputError]:
        """Each episode, or why it cannot be read."""
        if not self.layout.protocol:
            yield from self._ours()
            return
        folders = set()  # HaL-13k's training index has a row for each picture
        for number, item in enumerate(items(self.path, self._prefix), 1):
            try:
                if reader := READERS.get(self.layout.name):
                    yield reader.episode(reader.Row.parse(item, ""))
                    continue
                item = str(item.get("traj_folder_path") if isinstance(item, dict) else item)
                if item not in folders:
                    folders.add(item)
                    yield hal13k.episode(hal13k.find(item, self.roots))
            except InputError as error:
                yield self.fault(name_of(item, number), error)

    def pictures(self, episode: Labelled) -> Iterator[tuple[Path | IO[bytes], object]]:
        return READERS[self.layout.name].pictures(episode, self.roots)

    def fault(self, episode: str, error: object) -> InputError:
        return InputError(f"{self.path}, episode {episode}: {error}")

    def _ours(self) -> Iterator[Episode | InputError]:
        for episode in read_episodes(self.path):
            fits = episode.legs if self.layout is ROUTES else episode.search
            stranger = f"it is not from `vln episodes {self.layout.kind}`"
            yield episode if fits else self.fault(episode.id, stranger)
