"""A mission's course: what its policy wants next, and the record of what was flown.

LightVLN takes discrete steps, by teleport or by flying each one. AeroDuo sends a stream of wishes.
A course only asks. The supervisor decides what reaches the vehicle.
"""

import math

from vln_core.component import Inputs
from vln_core.frames import Point, Pose, wrap
from vln_core.messages import Message, Motion, Order, Outcome, Progress, Proposal, State, Wish
from vln_core.mission import Ending, Hold, MoveTo, Velocity
from vln_vehicle.safety.envelope import Envelope, stopping_speed
from vln_vehicle.safety.limits import STALE, Limits

TRACK_SPACING = 1.0  # metres between recorded points
ARRIVED, FACING, SETTLED = 0.5, math.radians(1.5), 0.4  # metres, radians, metres a second
STUCK = 2.5  # seconds without coming nearer, after which a move is given up
TURNING = 2.5  # radians a second, for each radian left to turn
SHADOW_STEP, SHADOW_TURN = 3.0, math.radians(30)  # what the pilot flies between two decisions


class Over(Exception):
    def __init__(self, ending: Ending, detail: str = "") -> None:
        self.ending, self.detail = ending, detail


class Course:
    def __init__(self, mission: int, now: float, limits: Limits, shadow: bool) -> None:
        self.mission, self.began, self.outbox = mission, now, list[Message]()
        self._limits, self._envelope, self._shadow = limits, Envelope(limits), shadow
        self._actions: list[int] = []
        self._path: list[Point] = []
        self._vetoes = 0
        self._shown: Pose | None = None

    def wish(self, now: float, inputs: Inputs, motion: Motion) -> Velocity | Hold:
        """Raises `Over` when the mission is."""
        raise NotImplementedError

    def pause(self, now: float) -> None:
        """The supervisor is holding, which is not the course's fault."""

    def visit(self, pose: Pose) -> None:
        if not self._path or math.dist(self._path[-1], pose.position) > TRACK_SPACING:
            self._path.append(pose.position)

    def outcome(self, now: float, over: Over, motion: Motion | None) -> Outcome:
        path = self._path + [motion.pose.position] if motion else self._path
        seconds = now - self.began if motion else 0.0
        return Outcome(
            self.mission, over.ending, over.detail, self._actions, path, self._vetoes, seconds
        )

    def _steer(self, pose: Pose, target: Pose) -> Velocity:
        """The position loop."""
        distance = math.dist(target.position, pose.position)
        gain = float(stopping_speed(distance, self._limits.braking)) / (distance or 1)
        x, y, z = (gain * (a - b) for a, b in zip(target.position, pose.position, strict=True))
        return Velocity((x, y, z), TURNING * wrap(target.yaw - pose.yaw))

    def _pilot_has_moved_on(self, pose: Pose) -> bool:
        if self._shown and pose.near(self._shown, SHADOW_STEP, SHADOW_TURN):
            return False
        self._shown = pose
        return True


class Steps(Course):
    """Each decision is made at a confirmed pose, and carried out before the next."""

    def __init__(self, mission: int, now: float, limits: Limits, shadow: bool) -> None:
        super().__init__(mission, now, limits, shadow)
        self._state: State | None = None  # of the decision that is awaited
        self._since = now

    def pause(self, now: float) -> None:
        self._since = now

    def _decide(self, now: float, inputs: Inputs) -> Pose | None:
        """The next pose, once the policy has chosen it. A veto leaves it where it is."""
        state, proposal, limits = self._state, inputs.get(Proposal), self._limits
        if state and state.step >= limits.max_steps and not self._shadow:
            raise Over(Ending.STEP_LIMIT)
        if not (state and proposal and proposal.step == state.step):
            if now - self._since > limits.watchdog:
                silent = "the camera or the policy" if state else "the vehicle"
                raise Over(Ending.FAULT, f"nothing from {silent} for {limits.watchdog:g} s")
            return None
        (action, probabilities, *_, arrival), command = proposal.decision, proposal.command
        target = command.pose if isinstance(command, MoveTo) else state.pose
        veto = self._envelope.objection(state.pose, target) if command else ""
        self._actions.append(action.id)
        self._vetoes, self._state, self._since = self._vetoes + bool(veto), None, now
        confidence = max(probabilities, default=1.0)
        self.outbox.append(
            Progress(
                self.mission,
                state.step,
                state.pose,
                action.name,
                confidence,
                veto,
                proposal.seconds,
            )
        )
        if command is None and not self._shadow:
            doubt = f"{arrival:.0%} sure that this is the goal" * (arrival < 1)
            raise Over(proposal.decision.ending, doubt)
        return state.pose if veto else target


class Teleports(Steps):
    def advance(self, now: float, inputs: Inputs) -> None:
        state, step = inputs.get(State), len(self._actions)
        if state and state.step == step and not self._state:
            self._state = state
            self._path.append(state.pose.position)
            if state.collided:
                raise Over(Ending.COLLISION)
        if (target := self._decide(now, inputs)) and state:
            command = Hold() if target is state.pose else MoveTo(target)
            self.outbox.insert(0, Order(self.mission, step, command))


class Moves(Steps):
    """While the policy thinks, the vehicle holds."""

    _target: Pose | None = None
    _nearest = math.inf

    def wish(self, now: float, inputs: Inputs, motion: Motion) -> Velocity | Hold:
        pose = motion.pose
        if self._state:
            self._target, self._nearest = self._decide(now, inputs), math.inf
        elif self._shadow:
            if self._pilot_has_moved_on(pose):
                self._ask(now, pose)
        elif not self._target:  # the first decision is made within the band
            self._target = pose._replace(z=max(pose.z, self._envelope.lowest + ARRIVED))
        if self._state or self._shadow or not (target := self._target):
            return Hold()

        left = math.dist(pose.position, target.position) + abs(wrap(target.yaw - pose.yaw))
        if left < self._nearest - 0.1:
            self._nearest, self._since = left, now
        if math.hypot(*motion.velocity) < SETTLED and pose.near(target, ARRIVED, FACING):
            return self._ask(now, target)  # not from `pose`, or small errors would add up
        if now - self._since > STUCK:
            self._vetoes += 1
            return self._ask(now, pose)
        return self._steer(pose, target)

    def _ask(self, now: float, pose: Pose) -> Hold:
        self._state, self._since = State(self.mission, len(self._actions), pose, False), now
        self.outbox.append(self._state)
        return Hold()


class Wishes(Course):
    """A velocity must keep coming, and a position stands until the next."""

    _wish: Wish | None = None
    _wished_at = 0.0
    _reports = 0

    def wish(self, now: float, inputs: Inputs, motion: Motion) -> Velocity | Hold:
        if fresh := inputs.take(Wish):
            self._wish, self._wished_at = fresh, now
        pose, command = motion.pose, self._wish.command if self._wish else Hold()
        if isinstance(command, MoveTo) and math.isfinite(sum(command.pose)):
            x, y, z, _ = command.pose
            # Sensors are best ahead, so unless all is known to be clear it faces the way it goes.
            ahead = not self._limits.fence_clear and pose.range(x, y) > SHADOW_STEP
            command = self._steer(pose, Pose(x, y, z, pose.yaw + ahead * pose.bearing(x, y)))
        elif now - self._wished_at > STALE:
            command = Hold()
        if not (
            isinstance(command, Velocity) and math.isfinite(sum(command.velocity, command.yaw_rate))
        ):
            self._vetoes += bool(fresh) and not isinstance(command, Hold)
            command = Hold()
        self._report(now, motion, command)
        return command

    def _report(self, now: float, motion: Motion, command: Velocity | Hold) -> None:
        if self._shadow:
            if not (isinstance(command, Velocity) and self._pilot_has_moved_on(motion.pose)):
                return
            x, y, _ = command.velocity
            action = f"towards {(90 - math.degrees(math.atan2(y, x))) % 360:.0f}°"
        elif now - self.began >= self._reports + 1:
            action = f"{math.hypot(*motion.velocity):.1f} m/s"
        else:
            return
        self.outbox.append(Progress(self.mission, self._reports, motion.pose, action, 0.0, "", 0.0))
        self._reports += 1
