"""The governor node."""

from vln_ros.adapter import run_component
from vln_vehicle.governor import Governor


def main() -> None:
    run_component("governor", Governor)


if __name__ == "__main__":
    main()
