"""The embedded simulator as a node, so that a graph can start and stop it."""

from contextlib import ExitStack, closing

from vln_core.errors import InputError
from vln_ros.bus import RosBus
from vln_ros.domains import SIMULATION
from vln_ros.node import GraphNode, run
from vln_sim.service import Service
from vln_vehicle.embedded import SimSettings


def serve(node: GraphNode) -> None:
    settings, bus = node.settings(SimSettings), None
    with ExitStack() as stack:
        if settings.stand_ins:
            if node.ros.context.get_domain_id() not in SIMULATION:
                raise InputError("a stand-in may not run in a domain where an aircraft could be")
            bus = stack.enter_context(closing(RosBus(-1, "sim")))
        service = stack.enter_context(closing(Service(settings, bus)))
        for stand_in in service.world.stand_ins.values():
            node.ros.create_timer(1 / stand_in.rate, stand_in.tick)
        node.log(str(service))
        node.spin()


def main() -> None:
    run("sim", serve)


if __name__ == "__main__":
    main()
