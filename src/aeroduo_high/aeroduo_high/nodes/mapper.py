"""The mapper node."""

from aeroduo_high.mapper import Mapper
from vln_ros.adapter import run_component


def main() -> None:
    run_component("mapper", Mapper)


if __name__ == "__main__":
    main()
