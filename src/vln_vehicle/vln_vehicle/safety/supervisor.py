"""The supervisor: every command passes it, and it alone ends a mission.

idle ─enable→ enabled ─that mission→ engaging → (taking off) → flying ⇄ holding → idle
  ├─any other mission→ shadow → idle            a simulator needs no enabling, and has no shadow
  └─land→ engaging → landing → idle             any mode ─halt→ latched ─resume→ idle
"""

import math
from collections import deque
from typing import Literal

from vln_core.component import Component, Inputs
from vln_core.config import Config
from vln_core.errors import unknown
from vln_core.messages import (
    Abort,
    Message,
    Motion,
    Order,
    Outcome,
    Progress,
    Proposal,
    State,
    Wish,
)
from vln_core.mission import (
    Command,
    Ending,
    Engage,
    Hold,
    Land,
    Mission,
    Release,
    TakeOff,
    Velocity,
)
from vln_core.safety_messages import Mode, Obstacles, Operate, Pulse, Setpoint, Status
from vln_core.vehicle import Vehicle
from vln_vehicle.link import Link
from vln_vehicle.safety.courses import Course, Moves, Over, Teleports, Wishes
from vln_vehicle.safety.envelope import Envelope
from vln_vehicle.safety.limits import GONE, STALE, Limits
from vln_vehicle.safety.monitor import DRIVER, Monitor

COURSES: dict[str, type[Course]] = {"teleports": Teleports, "moves": Moves, "wishes": Wishes}
IN_CONTROL = Mode.TAKING_OFF, Mode.FLYING, Mode.HOLDING, Mode.LANDING
ENGAGED = Mode.ENGAGING, *IN_CONTROL
ALERT = Mode.ENABLED, *ENGAGED
PATIENCE = {  # seconds that each may last
    Mode.ENABLED: 10.0, Mode.ENGAGING: 3.0, Mode.TAKING_OFF: 20.0, Mode.HOLDING: 5.0,
    Mode.LANDING: 600.0,
}  # fmt: skip
STATUS_PERIOD = 0.5
_STILL = (0.0, 0.0, 0.0)


class SupervisorSettings(Config):
    course: Literal["teleports", "moves", "wishes"] = "teleports"
    limits: Limits = Limits()
    sources: list[str] = []
    """What it must keep hearing from to fly."""
    link: Link = Link()


class Supervisor(Component):
    Settings = SupervisorSettings
    inputs = Motion, Obstacles, Pulse, Operate, Abort, State, Proposal, Wish
    triggers = inputs[2:]
    outputs = Setpoint, Order, State, Status, Progress, Outcome
    always = True

    def __init__(self, settings: SupervisorSettings, given: Vehicle | None = None) -> None:
        """`given` is its own line to an aircraft, to brake with if the vehicle node fails."""
        self._limits, self._vehicle = settings.limits, given
        self._kind, self._flies = COURSES[settings.course], settings.course != "teleports"
        self.rate = settings.link.rate if self._flies else 1 / STATUS_PERIOD
        self._envelope = Envelope(self._limits)
        self._monitor = Monitor(self._limits, settings.sources)
        self.mode, self._reason, self._since = Mode.IDLE, "", 0.0
        self._asked = Operate(0, "")  # the enabling or landing that it is acting on
        self._answer, self._numbers = (0, ""), deque[int](maxlen=64)
        self._told: tuple[float, Status | None] = -math.inf, None
        self._starting: Mission | None = None
        self._course: Course | None = None
        self._ordered, self._ordered_at = _STILL, 0.0
        self._answerable = False  # the vehicle may still be under our orders
        self._has_flown = self._asking = False

    def reset(self, mission: Mission) -> None:
        self._starting = mission

    def step(self, now: float, inputs: Inputs) -> list[Message]:
        if pulse := inputs.take(Pulse):
            self._monitor.hear(now, pulse)
            return []
        self._now, self._outputs = now, list[Message]()
        self._monitor.read(now, inputs, self._ordered)
        if word := inputs.take(Operate):
            self._obey(word)
        if self._starting:
            self._begin(self._starting)
        try:
            command = self._advance(inputs)
        except Over as over:
            self._end(over)
            command = Release()
        if self._course:
            self._outputs += self._course.outbox
            self._course.outbox.clear()
        return self._issue(command) + self._outputs + self._status()

    def close(self) -> None:
        if self._answerable and self._vehicle:
            self._vehicle.send(Release())

    def _obey(self, word: Operate) -> None:
        if word.number and word.number in self._numbers:
            return  # it is repeated until it is answered, and a stop may come in between
        self._numbers.append(word.number)
        self._answer = word.number, self._refusal(word)
        if self._answer[1]:
            return
        if word.verb == "stop":
            self._end(Over(Ending.HALTED, "the operator's stop"), latch=True)
        elif word.verb != "resume":
            self._end(Over(Ending.CANCELLED, f"replaced by the operator's {word.verb}"))
            self._asked = word
            self._enter(Mode.ENABLED if word.verb == "enable" else Mode.ENGAGING)
        elif self.mode is Mode.LATCHED:
            self._enter(Mode.IDLE)

    def _refusal(self, word: Operate) -> str:
        if word.verb in ("stop", "resume"):
            return ""
        if word.verb not in ("enable", "land"):
            return str(unknown("verb", word.verb, ["stop", "resume", "enable", "land"]))
        if not self._flies:
            return "this vehicle teleports; it needs no enabling, and cannot land"
        if self.mode in (Mode.LATCHED, *ENGAGED):
            return self._busy()
        if word.verb == "land":
            if self._limits.aircraft and not self._has_flown:
                return "it has flown no enabled mission; land it by hand"
            return self._monitor.unfit(self._now, take_off=False)
        if not word.number:
            return "enabling needs a number, which the mission then gives as its permit"
        unfit = self._limits.barred or self._monitor.unfit(self._now, word.take_off)
        return unfit or self._monitor.misplaced()

    def _busy(self) -> str:
        if self.mode is Mode.LATCHED:
            return f"latched: {self._reason}; `vln resume` clears that"
        return f"it is {self.mode.value.replace('_', ' ')}"

    def _begin(self, mission: Mission) -> None:
        self._starting, asked = None, self._asked
        named = (asked.number, asked.instruction) == (mission.permit, mission.instruction)
        enabled = self.mode is Mode.ENABLED and named
        if self._course:
            self._end(Over(Ending.CANCELLED, "another mission began"))
        busy = self.mode in (Mode.LATCHED, *ENGAGED)
        if busy or (mission.permit and not enabled):
            refusal = self._busy() if busy else "this mission is not enabled"
            self._outputs.append(Outcome(mission.id, Ending.REFUSED, refusal, [], [], 0))
            return
        shadow = self._limits.aircraft and not enabled
        self._course = self._kind(mission.id, self._now, self._limits, shadow)
        self._asked = asked if enabled else Operate(0, "")
        self._enter(Mode.SHADOW if shadow else Mode.ENGAGING if self._flies else Mode.FLYING)

    def _advance(self, inputs: Inputs) -> Command:
        """Take the next transition that is due, and say what the vehicle should do."""
        now, course, motion = self._now, self._course, self._monitor.motion
        if course and (abort := inputs.get(Abort)):
            collided = motion and motion.collided and motion.mission == course.mission
            raise Over(Ending.COLLISION) if collided else Over(abort.ending, abort.detail)
        if isinstance(course, Teleports):
            course.advance(now, inputs)
            return Hold()
        if course and motion:
            course.visit(motion.pose)
        if course and self.mode is Mode.SHADOW:
            self._reason = self._monitor.unfit(now, take_off=True, oldest=STALE)
            if motion:
                course.wish(now, inputs, motion)
        if self.mode not in ALERT:
            return Release()

        stale = self._monitor.stale(now)
        self._check(stale)
        if self.mode is Mode.ENABLED:
            return Release()
        if self.mode is Mode.ENGAGING:
            if not self._asking:  # the last mission's authority must first be seen to have gone
                self._asking = not (stale or self._answerable)
                return Engage() if self._asking else Release()
            if stale or not (motion and motion.authority):
                return Engage()
            self._take_control(motion)
        assert motion
        if self.mode is Mode.LANDING:
            if motion.airborne:
                return Land()
            self._enter(Mode.IDLE, "landed")
            return Release()
        if self.mode is Mode.TAKING_OFF and not motion.airborne:
            return TakeOff()
        assert course
        if stale:
            self._enter(Mode.HOLDING, f"nothing fresh from {stale}")
            course.pause(now)
            return Hold()
        self._enter(Mode.FLYING)
        wish = course.wish(now, inputs, motion)
        if isinstance(wish, Hold):
            return wish
        dt = min(now - self._ordered_at, 2 / self.rate)
        return self._envelope.limit(wish, motion.pose, self._ordered, dt, self._monitor.obstacles)

    def _take_control(self, motion: Motion) -> None:
        self._has_flown = True
        if self._asked.verb == "land":
            self._enter(Mode.LANDING)
        elif motion.airborne or not (self._asked.take_off or self._limits.aircraft):
            self._enter(Mode.FLYING)
        elif self._asked.take_off:
            self._enter(Mode.TAKING_OFF)
        else:
            raise Over(Ending.HALTED, "it is on the ground")

    def _check(self, stale: str) -> None:
        """Raise `Over` if it must let go of the vehicle."""
        now, mode, course, monitor = self._now, self.mode, self._course, self._monitor
        motion, flying = monitor.motion, mode in (Mode.FLYING, Mode.HOLDING)
        if course and motion and motion.collided and motion.mission == course.mission:
            raise Over(Ending.COLLISION)
        if danger := monitor.danger() or (flying and monitor.astray()):
            raise Over(Ending.HALTED, danger)
        if motion and mode in IN_CONTROL:
            if not motion.authority and (motion.airborne or mode is not Mode.LANDING):
                raise Over(Ending.HALTED, "it lost control authority")
            if self._vehicle and monitor.silence(now, DRIVER) > GONE:
                raise Over(Ending.FAULT, f"nothing from {DRIVER} for {GONE:g} s")
        if course and now - course.began >= self._limits.time_limit:
            raise Over(Ending.TIME_LIMIT)
        if now - self._since > PATIENCE.get(mode, math.inf):
            if mode is Mode.ENABLED:
                raise Over(Ending.CANCELLED, "the enabled mission did not come")
            why = f"nothing fresh from {stale}" if stale else f"still {mode.value}"
            advice = "; is the mode switch at N?" * (mode is Mode.ENGAGING and not stale)
            raise Over(Ending.FAULT, f"{why} after {PATIENCE[mode]:g} s{advice}")

    def _end(self, over: Over, latch: bool = False) -> None:
        """End the mission, if there is one, and let go."""
        if course := self._course:
            outcome = course.outcome(self._now, over, self._monitor.motion)
            self._outputs += [*course.outbox, outcome]
        self._course = None
        if self.mode is Mode.LATCHED:
            return
        if over.ending in (Ending.HALTED, Ending.FAULT) and self.mode in ALERT:
            latch |= self._limits.aircraft
        self._enter(Mode.LATCHED if latch else Mode.IDLE, over.detail)

    def _enter(self, mode: Mode, reason: str = "") -> None:
        if mode is not self.mode:
            if self.mode not in (Mode.FLYING, Mode.HOLDING):
                self._monitor.start_afresh()
            self.mode, self._since, self._asking = mode, self._now, False
        self._reason = reason

    def _issue(self, command: Command) -> list[Message]:
        if not self._flies:
            return []
        self._ordered = command.velocity if isinstance(command, Velocity) else _STILL
        self._ordered_at, motion = self._now, self._monitor.motion
        releasing = isinstance(command, Release)
        if self._answerable and self._vehicle and self._monitor.silence(self._now, DRIVER) > STALE:
            self._vehicle.send(command if releasing else Hold())
            self._answerable = not releasing
        else:
            still_held = self._answerable and bool(motion and motion.authority)
            self._answerable = not releasing or still_held
        return [Setpoint(0, command, self._now)]

    def _status(self) -> list[Message]:
        status, (then, told) = Status(0, self.mode, self._reason, *self._answer), self._told
        if status == told and self._now - then < 0.9 * STATUS_PERIOD:
            return []
        self._told = self._now, status
        return [status]
