"""The multirotor node."""

from vln_ros.adapter import run_component
from vln_vehicle.streams import VelocityDriver


def main() -> None:
    run_component("multirotor", VelocityDriver)


if __name__ == "__main__":
    main()
