"""Finding a package's installed launch files and configuration, as ament lays them out."""

import os
import sys
from pathlib import Path

from vln_core.errors import InputError


def share(package: str) -> Path:
    # Under the ROS wheels the environment itself is the prefix, and nothing says so.
    for prefix in [*os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep), sys.prefix]:
        if prefix and Path(prefix, "share", package, "package.xml").is_file():
            return Path(prefix, "share", package)
    raise InputError(f"no package named '{package}' is installed")
