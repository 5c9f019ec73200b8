"""The detector node."""

from aeroduo_low.detector import Detector
from vln_ros.adapter import run_component


def main() -> None:
    run_component("detector", Detector)


if __name__ == "__main__":
    main()
