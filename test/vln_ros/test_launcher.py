import subprocess

from vln_core.graph import Node
from vln_ros import launcher


def deaf(command, **options):
    """A process that ignores SIGTERM."""
    script = f"trap '' TERM; echo; exec {command}"
    process = subprocess.Popen(["sh", "-c", script], stdout=subprocess.PIPE, **options)
    process.stdout.readline()
    return process


def test_a_node_that_is_slow_to_end_does_not_get_the_recorder_killed(monkeypatch):
    monkeypatch.setattr(launcher, "GRACE", 1)
    with deaf("sleep 60") as slow, deaf("cat", stdin=slow.stdout) as recorder:
        started = launcher.Launcher(None)
        started.processes = [(Node("", "recorder", None), recorder), (Node("", "a", None), slow)]
        started.stop()
    assert (slow.returncode, recorder.returncode) == (-9, 0)
