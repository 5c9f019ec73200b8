"""Each module here is an executable of the package."""

from functools import partial

from vln_core.component import Component
from vln_ros.adapter import Connect, run_component
from vln_ros.bus import RosBus
from vln_vehicle.connect import connect


def run_on_vehicle(name: str, kind: type[Component]) -> None:
    run_component(name, kind, connector(name, kind))


def connector(name: str, kind: type[Component]) -> Connect:
    return partial(connect, kind, bus=lambda link: RosBus(link.domain, name))
