"""The policy node."""

from lightvln_node.decider import Decider
from vln_ros.adapter import run_component


def main() -> None:
    run_component("policy", Decider)


if __name__ == "__main__":
    main()
