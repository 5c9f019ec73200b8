"""Reading our launch files, and their command-line arguments, without the `launch` package."""

import runpy
from collections.abc import Sequence

from vln_core.errors import InputError, unknown
from vln_core.graph import System
from vln_core.resources import share


def system_of(package: str, file: str) -> type[System]:
    files = {path.name: path for path in share(package).glob("launch/*.launch.py")}
    if not files:
        raise InputError(f"{package} has no launch files")
    if file not in files:
        raise unknown("launch file", file, files)
    system: type[System] | None = runpy.run_path(str(files[file])).get("SYSTEM")
    if not system:
        raise InputError(f"{file} is not one of aerial-vln's launch files; use `ros2 launch`")
    return system


def parse_arguments(arguments: Sequence[str]) -> dict[str, str]:
    for argument in arguments:
        if ":=" not in argument:
            raise InputError(
                f"write a launch argument as name:=value, in quotes if it has spaces: '{argument}'"
            )
    return dict(argument.split(":=", 1) for argument in arguments)


def defaults(system: type[System]) -> dict[str, str]:
    fields = system.model_fields.items()
    return {name: "" if field.default is None else str(field.default) for name, field in fields}


def describe_arguments(system: type[System]) -> str:
    return "\n".join(
        f"{name}:={default}\n    {system.model_fields[name].description}"
        for name, default in defaults(system).items()
    )
