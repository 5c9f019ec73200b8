"""The searcher node."""

from aeroduo_low.searcher import Searcher
from vln_ros.adapter import run_component


def main() -> None:
    run_component("searcher", Searcher)


if __name__ == "__main__":
    main()
