"""Prints what pip must add to a system ROS: no ROS wheel, and no other numpy or torch."""

import sys
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import tomli

project = tomli.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = [line for extra in sys.argv[1:] for line in project["optional-dependencies"][extra]]
for requirement in project["dependencies"] + extras:
    if not requirement.startswith(("ros-", "aerial-vln")):
        print(requirement)
# ROS's own modules are built against this numpy, and a Jetson's torch against its GPU.
for name in "numpy", "torch":
    with suppress(metadata.PackageNotFoundError):
        print(f"{name}=={metadata.version(name)}")
