"""The ranger node."""

from vln_vehicle.nodes import run_on_vehicle
from vln_vehicle.ranger import Ranger


def main() -> None:
    run_on_vehicle("ranger", Ranger)


if __name__ == "__main__":
    main()
