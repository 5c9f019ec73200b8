"""The supervisor node."""

from vln_ros.adapter import run_component
from vln_vehicle.supervisor import Supervisor


def main() -> None:
    run_component("supervisor", Supervisor)


if __name__ == "__main__":
    main()
