"""The camera node."""

from vln_vehicle.camera import Camera
from vln_vehicle.nodes import run_on_vehicle


def main() -> None:
    run_on_vehicle("camera", Camera)


if __name__ == "__main__":
    main()
