"""The pilot node."""

from aeroduo_high.pilot import Pilot
from vln_ros.adapter import run_component


def main() -> None:
    run_component("pilot", Pilot)


if __name__ == "__main__":
    main()
