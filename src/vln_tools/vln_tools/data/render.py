"""Taking AerialVLN's pictures, which its annotations lack, along each labelled path in AirSim."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from PIL import Image

from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.files import atomic
from vln_tools.evaluate.simulators import MOST_SIMULATORS, Fleet, read_scenes
from vln_tools.output import Result, progress
from vln_train.datasets.dataset import Dataset
from vln_train.datasets.layout import AERIALVLN, Labelled
from vln_vehicle.airsim.studio import Studio
from vln_vehicle.link import Link


def run(dataset: Dataset, scenes: Path, timeout: float) -> Result:
    """Paths that have their pictures already are left alone, so it resumes."""
    if dataset.layout is not AERIALVLN:
        raise InputError(f"only AerialVLN comes without pictures, and {dataset.path} is not of it")
    root, fleet = dataset.roots[0], Fleet(read_scenes(scenes), AERIALVLN, timeout, MOST_SIMULATORS)
    wanted: dict[str, Labelled] = {}  # several instructions share each path
    for episode in dataset.episodes():
        assert isinstance(episode, Labelled)
        if episode.flaw:
            raise dataset.fault(episode.id, episode.flaw)
        wanted.setdefault(episode.folder, episode.model_copy(update={"reference": []}))
    left = [episode for folder, episode in wanted.items() if not (root / folder).exists()]
    with progress("paths", len(left)) as advance:

        def work(link: Link, episode: Episode) -> Generator[None, None, None]:
            assert isinstance(episode, Labelled)
            with (
                closing(Studio(link, AERIALVLN.aspect)) as studio,
                atomic(root / episode.folder) as draft,
            ):
                draft.mkdir()
                for step, pose in enumerate(episode.poses(AERIALVLN)):
                    Image.fromarray(studio.look(pose, 0)[0]).save(
                        draft / f"{step}.png", compress_level=1
                    )
                    yield
            advance()

        fleet.rounds(left, work, lambda asked: asked)
    done = len(wanted) - len(fleet.failed)
    lines = [f"{done} of {len(wanted)} paths have their pictures, in {root}"]
    lines += [f"not taken: {why}" for why in dict.fromkeys(fleet.failed.values())]
    return {
        "paths": len(wanted),
        "done": done,
        "failed": fleet.failed,
        "ok": not fleet.failed,
    }, "\n".join(lines)
