"""Topic names, live and in bags. Live ones are relative, so another graph is another namespace."""

from vln_core import messages, safety_messages, search_messages
from vln_core.messages import Message
from vln_core.safety_messages import Operate
from vln_core.search_messages import Occupancy, Plan

NAVIGATE = "navigate"
READY = "ready"
DIAGNOSTICS = "diagnostics"
WORLD = "map"

# No node listens under this name, so playing a bag can command nothing.
RECORDED = "/recorded"
STEPS, MANIFESTS = f"{RECORDED}/steps", f"{RECORDED}/manifests"
BAG_VERSION = 1

_KINDS = {
    name.lower(): kind
    for module in (messages, safety_messages, search_messages)
    for name, kind in vars(module).items()
    if isinstance(kind, type) and issubclass(kind, Message)
}


def topic(kind: type[Message], drone: str = "") -> str:
    """Its name within the graph's namespace."""
    group = "link" if kind.on_link else "" if kind is Operate else drone
    return f"{group}/{kind.__name__.lower()}".lstrip("/")


def stored(kind: type[Message], drone: str = "") -> str:
    """Its name in a bag. What only viewers read keeps its own."""
    return f"{'' if kind in (Occupancy, Plan) else RECORDED}/{topic(kind, drone)}"


def meaning(name: str) -> tuple[type[Message], str] | None:
    """The kind and the drone of a topic in a bag, if it holds components' messages."""
    group, _, last = name.removeprefix(RECORDED).rpartition("/")
    drone = "" if group == "/link" else group.lstrip("/")
    kind = _KINDS.get(last)
    return (kind, drone) if kind and stored(kind, drone) == name else None
