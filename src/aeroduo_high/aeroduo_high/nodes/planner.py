"""The planner node."""

from aeroduo_high.planner import Planner
from vln_ros.adapter import run_component


def main() -> None:
    run_component("planner", Planner)


if __name__ == "__main__":
    main()
