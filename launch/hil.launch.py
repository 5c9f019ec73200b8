"""LightVLN in the loop with a simulator. `--show-args` lists the arguments."""

from lightvln_node.graph import Hil

SYSTEM = Hil


def generate_launch_description():
    from vln_ros.ros2_launch import describe  # `vln launch` reads this file without `launch`

    return describe(SYSTEM, __file__)
