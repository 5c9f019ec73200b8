"""The vehicle node."""

from vln_ros.adapter import run_component
from vln_vehicle.driver import Driver


def main() -> None:
    run_component("vehicle", Driver)


if __name__ == "__main__":
    main()
