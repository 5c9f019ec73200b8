"""How a graph's nodes are started. Both launchers use exactly this."""

import json
import os
import secrets

from vln_core.graph import Graph, Node


def discovery() -> dict[str, str]:
    """A simulated graph stays on its own computer, where no aircraft can hear it."""
    if os.environ.get("ROS_DISTRO") == "humble":
        return {"ROS_LOCALHOST_ONLY": "1"}
    return {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}


def environment() -> dict[str, str]:
    return {
        **discovery(),
        "OPENBLAS_NUM_THREADS": "1",  # numpy's idle threads would spin on the policy's cores
        "RCUTILS_CONSOLE_OUTPUT_FORMAT": os.environ.get(
            "RCUTILS_CONSOLE_OUTPUT_FORMAT", "{message}"
        ),
    }


def ros_arguments(graph: Graph) -> list[tuple[Node, list[str]]]:
    """Each node, and what follows `--ros-args` on its command line."""
    mark, commands = 1 + secrets.randbelow(2**30), []
    for node in graph.nodes:
        namespace = "/".join(filter(None, [graph.namespace.strip("/"), node.drone]))
        arguments = ["-r", f"__ns:=/{namespace}"]
        ours = {"graph": mark, "drone": node.drone} if node.drone else {"graph": mark}
        for name, value in (ours | node.settings.model_dump(exclude_defaults=True)).items():
            # ROS reads each value as YAML. As JSON, a user's text stays text whatever is in it.
            arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        commands.append((node, arguments))
    return commands


def exit_status(node: Node, code: int) -> int:
    """The graph's status, once this node is the first to end."""
    return 0 if node.final and code == 0 else 2 if code == 2 else 1


def obituary(node: Node, code: int) -> str:
    cause = f"signal {-code}" if code < 0 else f"status {code}"
    return f"the {node.path} node ended with {cause}, so the graph has stopped"
