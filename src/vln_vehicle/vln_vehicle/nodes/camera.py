"""The camera node."""

from vln_ros.adapter import run_component
from vln_vehicle.camera import Camera


def main() -> None:
    run_component("camera", Camera)


if __name__ == "__main__":
    main()
