"""`vln episodes --bag`: flights by hand, as steps in OpenFly's layout."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

from lightvln_node.decider import PolicySettings
from vln_core.actions import DOWN, FORWARD_3, FORWARD_6, FORWARD_9, LEFT, RIGHT, STOP, UP, Action
from vln_core.errors import InputError
from vln_core.files import atomic
from vln_core.frames import Pose, wrap
from vln_core.metrics import wilson
from vln_core.view import Pixels, View
from vln_ros.bags.reader import Bag
from vln_tools.data.writers import OPENFLY_VIEW, write_openfly_steps
from vln_tools.output import Result, note
from vln_tools.replay.topics import Later, Topics
from vln_train.datasets.layout import Labelled
from vln_vehicle.rectify import check_fov

EPISODES = "episodes.json"
MOST_STEPS = 3000  # of 3 m
ENOUGH = 0.75  # of an action, before it counts
MOST_ADRIFT = 0.3  # of the distance: sideways or backwards, for which there is no action
Steps = list[tuple[Action, Pixels]]  # each with the picture where it began


def run(
    bags: Sequence[Path], instructions: Sequence[str], topics: Sequence[str], fov: float,
    checkpoint: str, out: Path,
) -> Result:  # fmt: skip
    if len(bags) != len(instructions):
        raise InputError("give one --instruction for each --bag")
    policy, records, pairs = PolicySettings(checkpoint=checkpoint).stepper(), [], []
    with atomic(out) as draft:
        for number, (path, instruction) in enumerate(zip(bags, instructions, strict=True)):
            policy.reset([instruction])
            bag = Bag(path)
            start, steps = _steps(_sights(Topics(bag, topics), fov, policy.view), path)
            for damage in bag.damage:
                note(f"{path}: {damage}")
            merged = list(_merged(steps))
            pairs += [(a, policy.follow(policy.view.fit(rgb), a.id).action) for a, rgb in merged]
            flight = Labelled.model_construct(
                instruction=instruction, start=start, actions=[action.id for action, _ in merged]
            )
            pictures = [rgb for _, rgb in steps]
            records.append(write_openfly_steps(flight, pictures, draft, f"piloted/{number}"))
        (draft / EPISODES).write_text(json.dumps(records), encoding="utf-8")
    same = sum(pilots == own for pilots, own in pairs)
    alike = sum(pilots == own or bool(pilots.forward and own.forward) for pilots, own in pairs)
    result = {
        "episodes": len(records), "steps": len(pairs), "agreement": same / len(pairs),
        "agreement_interval": wilson(same, len(pairs)), "agreement_in_kind": alike / len(pairs),
        "actions": [record["action"] for record in records], "out": str(out / EPISODES),
    }  # fmt: skip
    return result, (
        f"{len(pairs)} steps: {result['out']}\n{checkpoint} agrees with the pilot on {same} "
        f"({same / len(pairs):.0%}), and on {alike} if any forward step is as good as another"
    )


def _sights(topics: Topics, fov: float, view: View) -> Iterator[tuple[Pose, Later]]:
    if fov := fov or topics.fov():
        check_fov(fov, view)
    share = math.tan(math.radians(view.fov) / 2) / math.tan(math.radians(fov or view.fov) / 2)

    def cut(picture: Later) -> Pixels:
        """To the model's field of view, and a size worth keeping."""
        image = picture()
        rows, columns = (round(side * max(0, 1 - share) / 2) for side in image.shape[:2])
        image, width = (
            image[rows : len(image) - rows, columns : -columns or None],
            OPENFLY_VIEW.width,
        )
        return View(width=width, height=round(width * len(image) / image.shape[1])).fit(image)

    for pose, picture in topics.posed_pictures():
        yield pose, partial(cut, picture)


def _steps(sights: Iterable[tuple[Pose, Later]], source: Path) -> tuple[Pose, Steps]:
    """What is left over of each motion counts towards the next, so that the totals are kept."""
    steps: Steps = []
    start = before = began = None
    ahead = turned = risen = flown = adrift = 0.0
    for pose, picture in sights:
        start, before, began = start or pose, before or pose, began or picture
        metres, bearing = before.range(pose.x, pose.y), before.bearing(pose.x, pose.y)
        turn = wrap(pose.yaw - before.yaw)
        ahead = max(ahead + metres * math.cos(bearing - turn / 2), -FORWARD_3.forward)
        turned, risen, before = turned + turn, risen + pose.z - before.z, pose
        flown, adrift = flown + metres, adrift + metres * (math.cos(bearing - turn / 2) < 0.5)
        while len(steps) <= MOST_STEPS:
            shares = {LEFT: turned / LEFT.turn, RIGHT: turned / RIGHT.turn, UP: risen / UP.up}
            shares |= {DOWN: risen / DOWN.up, FORWARD_3: ahead / FORWARD_3.forward}
            if shares[action := max(shares, key=shares.__getitem__)] < ENOUGH:
                break
            steps.append((action, began()))
            ahead, turned, risen = ahead - action.forward, turned - action.turn, risen - action.up
            began = picture
        else:
            raise InputError(f"{source} is over {MOST_STEPS} steps long; record one route in a bag")
    if not (start and any(action.forward for action, _ in steps)):
        raise InputError(f"in {source}, no picture has a pose, or the drone never flies forward")
    if adrift > MOST_ADRIFT * flown:
        raise InputError(
            f"in {source}, {adrift / flown:.0%} of the way is flown sideways or backwards; "
            "fly nose first, and record poses in ENU"
        )
    return start, [*steps, (STOP, picture())]


def _merged(steps: Steps) -> Iterator[tuple[Action, Pixels]]:
    for forward, group in groupby(steps, lambda step: step[0].forward):
        run = list(group)
        for first in range(0, len(run), 3 if forward else 1):
            merged = (FORWARD_3, FORWARD_6, FORWARD_9)[min(len(run) - first, 3) - 1]
            yield (merged if forward else run[first][0]), run[first][1]
