"""A teleporting vehicle's four nodes, in one process."""

from lightvln_node.decider import Decider
from vln_ros.container import run_together
from vln_vehicle.camera import Camera
from vln_vehicle.nodes import connector
from vln_vehicle.safety.supervisor import Supervisor
from vln_vehicle.teleporter import Teleporter


def main() -> None:
    run_together(
        {
            "policy": (Decider, lambda _: None),  # first, since the simulator may still be starting
            "camera": (Camera, connector("camera", Camera)),
            "supervisor": (Supervisor, connector("supervisor", Supervisor)),
            "teleporter": (Teleporter, connector("teleporter", Teleporter)),
        }
    )


if __name__ == "__main__":
    main()
