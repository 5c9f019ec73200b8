"""The route expert: it knows the map, and gives the right action from any pose.

It steers at the leg's landmark, swerves round what is in the way and climbs over what it cannot
pass. Every forward step brings it closer, so it always arrives. It plans nothing that the
camera could not show, which makes its labels learnable.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from numba import njit

from vln_core.actions import DOWN, FORWARD_3, FORWARD_6, FORWARD_9, LEFT, RIGHT, STOP, UP, Action
from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.frames import Floats, Pose, wrap
from vln_sim.landmarks import Mark
from vln_sim.scene import Scene

STANDOFF = 12.0  # a leg ends this far from its landmark's edge
NEARLY_THERE = 12.0  # a pilot who turns away within this of a leg's end has finished the leg
LOOKAHEAD = 15.0
WIDEST_SWERVE = math.radians(75)
# How much better another heading must be. Without this the expert would zigzag.
RELUCTANCE, RELUCTANCE_NEAR = math.radians(10), math.radians(30)


class Target(NamedTuple):
    landmark: Mark
    altitude: float

    def remaining(self, pose: Pose) -> float:
        return pose.range(self.landmark.x, self.landmark.y) - self.landmark.radius - STANDOFF


class Expert:
    def __init__(self, scene: Scene, targets: Sequence[Target]) -> None:
        self.scene, self.targets = scene, targets
        self.leg = 0

    @classmethod
    def of(cls, scene: Scene, episode: Episode) -> "Expert":
        if any(leg.landmark >= len(scene.landmarks) for leg in episode.legs):
            raise InputError(f"episode {episode.id} names a landmark that {scene.name} lacks")
        targets = [Target(scene.landmarks[leg.landmark], leg.altitude) for leg in episode.legs]
        return cls(scene, targets)

    @property
    def target(self) -> Target:
        return self.targets[self.leg]

    def advise(self, pose: Pose) -> Action:
        for target in self.targets[self.leg :]:
            if target.remaining(pose) > 0:
                return self._towards(pose, target)
        return self._level(pose, self.targets[-1]) or STOP

    def follow(self, pose: Pose, action: Action) -> None:
        """Note the action that was really taken from `pose`.

        A leg ends when the drone turns or climbs away near its landmark, even a little early,
        because that is something a policy can tell from its own history.
        """
        if self.leg + 1 == len(self.targets):
            return
        remaining = self.target.remaining(pose)
        if remaining > NEARLY_THERE:
            return
        onward = action == self._towards(pose, self.targets[self.leg + 1])
        if remaining <= 0:
            self.leg += onward or not action.forward
        else:
            self.leg += onward and not action.forward and action != self.advise(pose)

    def _towards(self, pose: Pose, target: Target) -> Action:
        level = self._level(pose, target)
        if level and (level is UP or self._heading(DOWN.apply(pose), target) is not None):
            return level
        turns = self._heading(pose, target)
        if turns is None:
            return self._escape(pose)
        if turns:
            return LEFT if turns > 0 else RIGHT
        remaining = target.remaining(pose)
        return FORWARD_9 if remaining > 6 else FORWARD_6 if remaining > 3 else FORWARD_3

    def _level(self, pose: Pose, target: Target) -> Action | None:
        """The vertical step towards the target's altitude, if one is needed and safe."""
        rise = target.altitude - pose.z
        if rise > UP.up / 2 and self._untouched(pose, UP.apply(pose)):
            return UP
        if rise < DOWN.up / 2 and self._clear(DOWN.apply(pose), 0, 0):
            return DOWN
        return None

    def _heading(self, pose: Pose, target: Target) -> int | None:
        """The number of left turns to the best free heading that still makes progress."""
        bearing = pose.bearing(target.landmark.x, target.landmark.y)
        remaining = target.remaining(pose)
        reluctance = RELUCTANCE_NEAR if remaining < NEARLY_THERE else RELUCTANCE
        run = min(LOOKAHEAD, max(remaining, 0) + FORWARD_3.forward)
        nearest = round(bearing / LEFT.turn)
        errors = {n: abs(wrap(bearing - n * LEFT.turn)) for n in range(nearest - 2, nearest + 3)}
        for turns in sorted(errors, key=lambda n: errors[n] - reluctance * (n == 0)):
            if errors[turns] <= WIDEST_SWERVE and self._free(
                pose.moved(turn=turns * LEFT.turn), run
            ):
                return turns
        return None

    def _escape(self, pose: Pose) -> Action:
        """Climb; under an overhang, first fly out from beneath it."""
        if self._untouched(pose, UP.apply(pose)):
            return UP
        return FORWARD_3 if self._untouched(pose, pose.moved(forward=4)) else LEFT

    def _free(self, pose: Pose, run: float) -> bool:
        if self._clear(pose, 0, run):
            return True
        # A drone that is already too close to something may leave, if it touches nothing.
        return (
            not self._clear(pose, 0, 0)
            and self._clear(pose, min(run, 5.0), run)
            and self._untouched(pose, pose.moved(forward=run))
        )

    def _clear(self, pose: Pose, start: float, end: float) -> bool:
        return _clear(self.scene.safe_altitudes, *map(float, (*pose, start, end)))

    def _untouched(self, start: Pose, end: Pose) -> bool:
        return self.scene.contact(start.position, end.position) is None


@njit(cache=True)
def _clear(
    safe: Floats, x: float, y: float, z: float, yaw: float, start: float, end: float
) -> bool:
    """Whether the stretch from `start` to `end` metres ahead lies above the safe altitudes."""
    for step in range(math.ceil(end - start) + 1):
        ahead = min(start + step, end)
        row = min(max(int(y + ahead * math.sin(yaw) + len(safe) / 2), 0), len(safe) - 1)
        column = min(max(int(x + ahead * math.cos(yaw) + len(safe) / 2), 0), len(safe) - 1)
        if z < safe[row, column]:
            return False
    return True
