"""The bench node."""

from vln_vehicle.bench import Bench
from vln_vehicle.nodes import run_on_vehicle


def main() -> None:
    run_on_vehicle("bench", Bench)


if __name__ == "__main__":
    main()
