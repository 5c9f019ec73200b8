"""Plays a bag into live nodes, with no vehicle. `--show-args` lists the arguments."""

from vln_tools.replay.graph import Playback

SYSTEM = Playback


def generate_launch_description():
    from vln_ros.ros2_launch import describe  # `vln launch` reads this file without `launch`

    return describe(SYSTEM, __file__)
