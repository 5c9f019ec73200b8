"""How a graph's nodes are started. Both launchers use exactly this."""

import json
import os
import posixpath
import secrets
from collections.abc import Iterator, Mapping
from typing import Any

from vln_core.graph import Graph, Node
from vln_core.resources import share
from vln_ros.domains import discovery, flight_domain, simulation_domain

MARKS = 2**30  # a launch draws one of these
APART = MARKS + 1  # the mark that parts share, when each is launched on its own computer
PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"


def domain_of(graph: Graph) -> int:
    return flight_domain() if graph.real else simulation_domain()


def quick_discovery() -> dict[str, str]:
    """A profile of the user's own comes first."""
    return {
        PROFILE: os.environ.get(PROFILE) or str(share("vln_ros") / "config/quick_discovery.xml")
    }


def large_images() -> dict[str, str]:
    """With Fast DDS's default buffers, most best-effort pictures are lost."""
    return {PROFILE: str(share("vln_ros") / "config/large_images.xml")}


def no_shared_memory(network: str) -> dict[str, str]:
    """ROS's own ways to stay on loopback add shared memory, so the profile does that instead."""
    if "fastrtps" not in (os.environ.get("RMW_IMPLEMENTATION") or "rmw_fastrtps_cpp"):
        return {}
    profile = share("vln_ros") / f"config/no_shared_memory_{network}.xml"
    return {
        PROFILE: str(profile.resolve(strict=True)),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        "ROS_LOCALHOST_ONLY": "",
    }


def environment(graph: Graph, node: Node | None = None) -> dict[str, str]:
    return {
        **discovery(graph.network),
        **quick_discovery(),
        **(large_images() if node and node.large_images else {}),
        **(no_shared_memory(graph.network) if node and node.brakes else {}),
        "ROS_DOMAIN_ID": str(domain_of(graph)),
        "OPENBLAS_NUM_THREADS": "1",  # numpy's idle threads would spin on the policy's cores
        "RCUTILS_CONSOLE_OUTPUT_FORMAT": os.environ.get(
            "RCUTILS_CONSOLE_OUTPUT_FORMAT", "{message}"
        ),
    }


def command_lines(graph: Graph) -> list[tuple[Node, list[str]]]:
    """Each executable to start, and its arguments."""
    mark = graph.mark or 1 + secrets.randbelow(MARKS)
    lines: dict[str, tuple[Node, list[str]]] = {}
    for node in graph.nodes:
        executable, arguments = node.container or node, _ros_arguments(graph, node, mark)
        _, line = lines.setdefault(executable.path, (executable, []))
        line += [json.dumps([node.name, *arguments])] if node.container else arguments
    return list(lines.values())


def _ros_arguments(graph: Graph, node: Node, mark: int) -> list[str]:
    namespace = "/".join(filter(None, [graph.namespace.strip("/"), node.drone]))
    arguments = ["--ros-args", "-r", f"__ns:=/{namespace}"]
    if graph.simulated_time:  # each replay has a clock of its own
        arguments += ["-r", f"/clock:={posixpath.join('/', graph.namespace, 'clock')}"]
    ours = {"graph": mark, "drone": node.drone, "pulses": node.pulses}
    ours |= {"journal": graph.journal * node.critical, "use_sim_time": graph.simulated_time}
    ours["gives_way"] = not node.brakes and any(each.brakes for each in graph.nodes)
    values = {name: value for name, value in ours.items() if value}
    for name, value in flattened(values | node.settings.model_dump(exclude_defaults=True)):
        # ROS reads each value as YAML. As JSON, a user's text stays text whatever is in it.
        arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return arguments


def rviz_command(graph: Graph) -> list[str]:
    remaps = f"__ns:=/{graph.namespace.strip('/')}", "/tf:=tf"
    return ["rviz2", "-d", str(graph.rviz), "--ros-args", "-r", remaps[0], "-r", remaps[1]]


def flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """ROS parameters nest by dots in their names."""
    for name, value in values.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def exit_status(node: Node, code: int) -> int:
    """The graph's status, once this node is the first to end."""
    return 0 if node.final and code == 0 else 2 if code == 2 else 1


def obituary(node: Node, code: int) -> str:
    cause = f"signal {-code}" if code < 0 else f"status {code}"
    effect = "so the graph has stopped" if node.critical else "and the flight goes on without it"
    return f"the {node.path} node ended with {cause}, {effect}"
