"""The teleporter node."""

from vln_vehicle.nodes import run_on_vehicle
from vln_vehicle.teleporter import Teleporter


def main() -> None:
    run_on_vehicle("teleporter", Teleporter)


if __name__ == "__main__":
    main()
