"""The driver node."""

from vln_vehicle.driver import Driver
from vln_vehicle.nodes import run_on_vehicle


def main() -> None:
    run_on_vehicle("driver", Driver)


if __name__ == "__main__":
    main()
