"""A teleporting vehicle's four nodes, in one process."""

from lightvln_node.decider import Decider
from vln_ros.container import Members, Relay, run_together
from vln_vehicle.airsim.vehicle import AirSimVehicle
from vln_vehicle.camera import Camera, CameraSettings
from vln_vehicle.nodes import connector
from vln_vehicle.safety.supervisor import Supervisor
from vln_vehicle.teleporter import Teleporter


def main() -> None:
    relay = Relay()

    def connect_camera(settings: CameraSettings) -> AirSimVehicle:
        vehicle: AirSimVehicle = connector("camera", Camera)(settings)
        vehicle.rpc.meanwhile = relay.flush  # the loop's only long wait is for the picture
        return vehicle

    members: Members = {
        "policy": (Decider, lambda _: None),  # first, since the simulator may still be starting
        "camera": (Camera, connect_camera),
        "supervisor": (Supervisor, connector("supervisor", Supervisor)),
        "teleporter": (Teleporter, connector("teleporter", Teleporter)),
    }
    run_together(members, relay)


if __name__ == "__main__":
    main()
