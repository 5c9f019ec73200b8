"""The video node."""

from vln_vehicle.nodes import run_on_vehicle
from vln_vehicle.video import Video


def main() -> None:
    run_on_vehicle("video", Video)


if __name__ == "__main__":
    main()
