"""Adding the recorder, and perhaps RViz, to a graph."""

import os
import secrets
import shutil
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from vln_core.config import Config
from vln_core.errors import InputError
from vln_core.graph import Graph, Node
from vln_core.resources import share
from vln_ros.settings import RecorderSettings


class RecordingArguments(Config):
    record: bool = True
    """Record this computer's nodes as a rosbag."""
    bags: str = "runs"
    """The folder in which each launch makes its bag."""
    rviz: bool = False
    """Open RViz."""

    def recorded(self, graph: Graph, label: str, **facts: Any) -> Graph:
        """`facts` are the recorder's settings."""
        name = f"{label}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"
        folder = Path(self.bags).expanduser().absolute()
        nearest = next(each for each in (folder, *folder.parents) if os.path.exists(each))
        if self.record and not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise InputError(f"cannot record in {folder}; set bags:=FOLDER, or record:=false")
        if self.rviz and not shutil.which("rviz2"):
            raise InputError("rviz:=true needs rviz2, which comes with a system ROS 2")
        facts["drones"] = list(graph.drones)
        settings = RecorderSettings(name=name, bag=str(folder / name) * self.record, **facts)
        rviz = share("vln_ros") / f"config/{settings.system}.rviz" if self.rviz else None
        recorder = Node("vln_ros", "recorder", settings, critical=False)
        return replace(graph, nodes=[recorder, *graph.nodes], journal=name, rviz=rviz)


def bag_of(graph: Graph) -> str:
    return str(next(node.settings.bag for node in graph.nodes if node.name == "recorder"))
