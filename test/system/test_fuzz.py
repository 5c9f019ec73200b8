import subprocess
import sys
from pathlib import Path

from helpers import ENVIRONMENT


def test_no_damaged_file_or_request_gives_a_traceback_or_a_hang():
    command = [sys.executable, Path(__file__).parents[1] / "fuzz.py", "25", "0"]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
