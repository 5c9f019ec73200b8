"""The lidar node."""

from vln_ros.adapter import run_component
from vln_vehicle.streams import Lidar


def main() -> None:
    run_component("lidar", Lidar)


if __name__ == "__main__":
    main()
