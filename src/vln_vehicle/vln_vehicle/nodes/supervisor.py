"""The supervisor node."""

from vln_vehicle.nodes import run_on_vehicle
from vln_vehicle.safety.supervisor import Supervisor


def main() -> None:
    run_on_vehicle("supervisor", Supervisor)


if __name__ == "__main__":
    main()
