"""Components hold the algorithms; a host feeds one, in the same way under every runner."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, TypeVar

from vln_core.config import Config
from vln_core.errors import InputError, VehicleError
from vln_core.messages import Abort, Message, Start
from vln_core.mission import Ending, Mission

M = TypeVar("M", bound=Message)


class Inputs:
    """The newest message of each kind, within the current mission."""

    def __init__(self) -> None:
        self.mission = 0  # none yet
        self._newest: dict[type[Message], Any] = {}

    def put(self, message: Message) -> None:
        self._newest[type(message)] = message

    def take(self, kind: type[M]) -> M | None:
        """As `get`, but each message is given only once."""
        return self._newest.pop(kind) if self.get(kind) else None

    def get(self, kind: type[M]) -> M | None:
        message = self._newest.get(kind)
        return message if message and (kind.standing or message.mission == self.mission) else None


class Component:
    """It steps when a mission starts, when a trigger arrives, and `rate` times a second."""

    Settings: ClassVar[type[Config]]
    inputs: ClassVar[tuple[type[Message], ...]]
    outputs: ClassVar[tuple[type[Message], ...]]
    triggers: ClassVar[tuple[type[Message], ...] | None] = None  # by default, every input
    always: ClassVar[bool] = False  # it steps between missions too
    senses: ClassVar[bool] = False  # its outputs come from a vehicle, so it cannot be replayed
    rate: float = 0.0
    provenance: Mapping[str, str] = {}  # its model's `weights` and `runtime`

    def __init__(self, settings: Any, given: Any = None) -> None:
        """`given` is its vehicle, or a model in place of the one that the settings name."""

    def reset(self, mission: Mission) -> None:
        """Forget the last mission."""

    def step(self, now: float, inputs: Inputs) -> Sequence[Message]:
        raise NotImplementedError

    def close(self) -> None:
        """Leave the world safe: the node is about to end."""


class Host:
    """Keeps missions apart, and turns a component's failure into the end of its mission."""

    def __init__(self, component: Component) -> None:
        self.component = component
        self._inputs = Inputs()

    def step(self, now: float, message: Message | None = None) -> Sequence[Message]:
        inputs = self._inputs
        try:
            if isinstance(message, Start):
                inputs.mission = message.mission
                self.component.reset(Mission(message.mission, message.instruction, message.permit))
            elif message:
                # Topics overtake each other, so this may belong to the next mission.
                inputs.put(message)
                triggers = self.component.triggers
                if triggers is not None and type(message) not in triggers:
                    return []
            if message and not message.standing and message.mission != inputs.mission:
                return []
            if not (inputs.mission or self.component.always):
                return []
            return self.component.step(now, inputs)
        except (InputError, VehicleError) as error:
            ending = Ending.REFUSED if isinstance(error, InputError) else Ending.FAULT
            mission, inputs.mission = inputs.mission, 0
            return [Abort(mission, ending, str(error))]
