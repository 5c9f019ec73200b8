"""Users' own policies and vehicles. Only an installed entry point can be named, never a path."""

from typing import Annotated, Any, Literal

from pydantic import StringConstraints

from vln_core.errors import InputError

PLUGIN = "plugin:"
Plugin = Annotated[str, StringConstraints(pattern=rf"^{PLUGIN}[\w.-]+$")]


def plugin(group: Literal["policies", "vehicles"], name: str) -> Any:
    """The class that `plugin:NAME` stands for."""
    from importlib.metadata import entry_points

    found, name = entry_points(group=f"aerial_vln.{group}"), name.removeprefix(PLUGIN)
    if name not in found.names:
        installed = ", ".join(sorted(found.names)) or "none"
        raise InputError(f"'{name}' is not among the installed aerial_vln.{group}: {installed}")
    return found[name].load()
