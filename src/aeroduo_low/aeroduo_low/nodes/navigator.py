"""The navigator node."""

from aeroduo_low.navigator import Navigator
from vln_ros.adapter import run_component


def main() -> None:
    run_component("navigator", Navigator)


if __name__ == "__main__":
    main()
