"""The embedded simulator as a node, so that a graph can start and stop it."""

from contextlib import closing

from vln_ros.node import GraphNode, run
from vln_sim.service import Service
from vln_vehicle.airsim.embedded import SimSettings


def serve(node: GraphNode) -> None:
    with closing(Service(node.settings(SimSettings))) as service:
        node.log(str(service))
        node.spin()


def main() -> None:
    run("sim", serve)


if __name__ == "__main__":
    main()
