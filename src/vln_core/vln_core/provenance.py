"""What a result depends on besides its inputs: the machine, and a model's weights."""

import hashlib
import mmap
import platform
import re
from pathlib import Path

import numpy as np


def machine() -> str:
    # Virtual machines give several generations of processor one name.
    about = Path("/proc/cpuinfo").read_text().partition("\n\n")[0]
    facts = re.findall(r"^(?:cpu family|model|model name|CPU part)\s*: (.*)", about, re.MULTILINE)
    name = " ".join([platform.machine(), *facts])
    return f"{name}, Python {platform.python_version()}, numpy {np.__version__}"


def digest(path: Path) -> str:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as contents:
        return hashlib.sha256(contents).hexdigest()
