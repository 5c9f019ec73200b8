"""AeroDuo's two drones search together. `--show-args` lists the arguments."""

from aeroduo.graph import Dual

SYSTEM = Dual


def generate_launch_description():
    from vln_ros.ros2_launch import describe  # `vln launch` reads this file without `launch`

    return describe(SYSTEM, __file__)
