"""Starts a graph's executables where `ros2 launch` is not installed, and leaves none behind."""

import os
import subprocess
import sys
import time
from contextlib import suppress

from vln_core.errors import NodeError
from vln_core.graph import Graph, Node
from vln_core.processes import die_with_parent
from vln_ros.commands import command_lines, environment, exit_status, obituary, rviz_command

GRACE = 5.0  # seconds for nodes to hold the vehicle and leave DDS


class Launcher:
    def __init__(self, graph: Graph, quiet: bool = False, domain: int | None = None) -> None:
        self._graph, self._quiet = graph, quiet
        self._domain = {} if domain is None else {"ROS_DOMAIN_ID": str(domain)}
        self.processes: list[tuple[Node, subprocess.Popen[bytes]]] = []

    def __enter__(self) -> "Launcher":
        level = ["--ros-args", "--log-level", "warn"] * self._quiet
        for node, arguments in command_lines(self._graph):
            module = f"{node.package}.nodes.{node.name}"
            self._start(node, [sys.executable, "-m", module, *arguments, *level])
        if self._graph.rviz:
            self._start(Node("rviz2", "rviz2", None, critical=False), rviz_command(self._graph))
        return self

    def _start(self, node: Node, command: list[str]) -> None:
        process = subprocess.Popen(
            command,
            env={**os.environ, **environment(self._graph, node), **self._domain},
            stdin=subprocess.DEVNULL,
            stdout=sys.__stderr__,  # stdout is for a command's result
            start_new_session=True,  # Ctrl-C reaches only us, and we stop the nodes
            preexec_fn=die_with_parent,
        )
        self.processes.append((node, process))

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        for _node, process in self.processes:
            process.terminate()  # a frozen one is killed below: woken, it might still command
        for last in False, True:  # the recorder can close its bag only after the others' last words
            deadline = time.monotonic() + GRACE
            for process in (each for n, each in self.processes if (n.name == "recorder") == last):
                with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
                    process.wait(max(0, deadline - time.monotonic()))
                process.kill()
                process.wait()

    def running(self) -> bool:
        """False once the graph has finished its work. Raises `NodeError` if a node has failed."""
        for node, process in self.processes:
            if process.returncode is None and process.poll() and not node.critical:
                print(obituary(node, process.poll() or 0), file=sys.stderr)
            if node.critical and (code := process.returncode) is not None:
                if status := exit_status(node, code):
                    raise NodeError("" if status == 2 else obituary(node, code), status)
                return False
        return True

    def wait(self) -> None:
        while self.running():
            time.sleep(0.05)
