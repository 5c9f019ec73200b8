"""The components that can be replayed, with their recorded settings and any changes."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from vln_core.component import Component
from vln_core.config import Config
from vln_core.errors import unknown
from vln_core.graph import Node
from vln_tools.replay.log import Manifest

# By node name. A bag can name no other code, but for an installed plugin.
COMPONENTS = {
    "policy": "lightvln_node.decider.Decider",
    "mapper": "aeroduo_high.mapper.Mapper",
    "pilot": "aeroduo_high.pilot.Pilot",
    "planner": "aeroduo_high.planner.Planner",
    "navigator": "aeroduo_low.navigator.Navigator",
    "detector": "aeroduo_low.detector.Detector",
    "searcher": "aeroduo_low.searcher.Searcher",
    "supervisor": "vln_vehicle.safety.supervisor.Supervisor",
}
MODELS = "checkpoint", "pilot", "navigator", "detector"  # the settings that name weights


class Cast:
    def __init__(self, changes: Mapping[str, Any], checkpoint: str | None = None) -> None:
        """A change is by a setting's name, or by `NODE.NAME` for one node alone."""
        self._changes, self._checkpoint = changes, checkpoint
        self._known: set[str] = set()

    def node(self, manifest: Manifest) -> Node | None:
        drone, _, name = manifest.node.rpartition("/")
        if name not in COMPONENTS:
            return None
        module, _, class_name = COMPONENTS[name].rpartition(".")
        kind: type[Component] = getattr(import_module(module), class_name)
        values = kind.Settings.parse(manifest.settings, manifest.node).model_dump()
        for group, key in _leaves(values):
            if key in MODELS and (place := Path(manifest.folder, group[key])).exists():
                group[key] = group[key] if group[key] == "nano" else str(place)
            if key == "device" and group[key] == "cuda":
                group[key] = "auto"  # this computer may have no GPU
            if key in MODELS[:2] and self._checkpoint:
                group[key] = self._checkpoint
            for known in key, f"{name}.{key}", f"{manifest.node}.{key}":
                self._known.add(known)
                group[key] = self._changes.get(known, group[key])
        settings: Config = kind.Settings.parse(values, "--set")
        return Node(module.partition(".")[0], name, settings, kind, drone=drone)

    def check(self) -> None:
        """Raise `InputError` for a change that no node so far has taken."""
        for name in self._changes.keys() - self._known:
            raise unknown("parameter", name, (each for each in self._known if "." not in each))


def _leaves(values: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    for key, value in values.items():
        if not isinstance(value, dict):
            yield values, key
        elif key != "link":  # nothing in a replay reaches a vehicle
            yield from _leaves(value)
