"""Prints what pip must add to a system ROS: no ROS wheel, and no other numpy or torch."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import tomli

project = tomli.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]


def expanded(requirements: list[str]) -> Iterator[str]:
    """An extra may name others."""
    for requirement in requirements:
        if extras := re.fullmatch(r"aerial-vln\[(.*)\]", requirement):
            for extra in filter(None, extras[1].split(",")):
                yield from expanded(project["optional-dependencies"][extra])
        elif not requirement.startswith("ros-"):
            yield requirement


print(*expanded([*project["dependencies"], f"aerial-vln[{','.join(sys.argv[1:])}]"]), sep="\n")
# ROS's own modules are built against this numpy, and a Jetson's torch against its GPU.
for name in "numpy", "torch":
    with suppress(metadata.PackageNotFoundError):
        print(f"{name}=={metadata.version(name)}")
