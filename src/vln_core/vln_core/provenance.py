"""What a result depends on besides its inputs: the machine, and a model's weights."""

import hashlib
import mmap
import platform
import re
from pathlib import Path

import numpy as np


def machine() -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = processor[1] if processor else platform.machine()
    return f"{name}, Python {platform.python_version()}, numpy {np.__version__}"


def digest(path: Path) -> str:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as contents:
        return hashlib.sha256(contents).hexdigest()
