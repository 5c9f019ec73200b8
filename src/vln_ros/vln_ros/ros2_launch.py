"""Turns a system into a launch description, for `ros2 launch`."""

import sys
from pathlib import Path
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown
from launch_ros.actions import Node as RosNode

from vln_core.errors import NodeError
from vln_core.graph import Graph, Node, System
from vln_ros import launch_files
from vln_ros.commands import command_lines, environment, exit_status, obituary, rviz_command


def describe(system: type[System], file: str) -> LaunchDescription:
    fields = system.model_fields
    defaults = launch_files.defaults(system)

    def start(context: LaunchContext) -> list[RosNode]:
        values = context.launch_configurations
        given = {name: values[name] for name in fields if values[name] != defaults[name]}
        # If another launch file includes this one, the typed arguments are that file's business.
        if any(Path(word).name == Path(file).name for word in sys.argv):
            typed = launch_files.parse_arguments(context.argv)
            given |= {name: text for name, text in typed.items() if not name.startswith("launch-")}
        graph = system.from_arguments(given).graph()
        actions = [_action(graph, node, arguments) for node, arguments in command_lines(graph)]
        if graph.rviz:
            actions.append(
                ExecuteProcess(cmd=rviz_command(graph), additional_env=environment(graph))
            )
        return actions

    declarations = [
        DeclareLaunchArgument(name, default_value=defaults[name], description=field.description)
        for name, field in fields.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])


def _action(graph: Graph, node: Node, arguments: list[str]) -> RosNode:
    def on_exit(event: Any, context: LaunchContext) -> list[Shutdown]:
        if context.is_shutdown or not node.critical:
            return []
        if status := exit_status(node, event.returncode):
            # Only an exception makes `ros2 launch` exit with a failure.
            raise NodeError(obituary(node, event.returncode), status)
        return [Shutdown()]

    return RosNode(
        package=node.package,
        executable=node.name,
        arguments=arguments,
        additional_env=environment(graph, node),
        output="screen",
        on_exit=on_exit,
    )
