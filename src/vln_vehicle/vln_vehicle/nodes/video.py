"""The video node."""

from vln_ros.adapter import run_component
from vln_vehicle.streams import Video


def main() -> None:
    run_component("video", Video)


if __name__ == "__main__":
    main()
