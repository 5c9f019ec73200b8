"""Opening the vehicle that a link names, and waiting until it gives what a node needs."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from vln_core.bus import Bus, LocalBus
from vln_core.component import Component
from vln_core.errors import VehicleError
from vln_core.graph import Node
from vln_core.plugins import plugin
from vln_vehicle.airsim.multirotor import AirSimMultirotor
from vln_vehicle.airsim.vehicle import AirSimVehicle
from vln_vehicle.bench import Bench
from vln_vehicle.camera import Camera, check_camera
from vln_vehicle.driver import Driver
from vln_vehicle.link import Link
from vln_vehicle.ranger import Ranger
from vln_vehicle.rectify import check_fov
from vln_vehicle.safety.supervisor import Supervisor
from vln_vehicle.teleporter import Teleporter
from vln_vehicle.video import Video
from vln_vehicle.wrappers.airsim_ros import AirSimRos
from vln_vehicle.wrappers.dji import Dji
from vln_vehicle.wrappers.dji_telemetry import DjiTelemetry

WRAPPED = {"airsim_ros": AirSimRos, "dji": Dji}
HINTS = {
    "airsim_ros": "start airsim_ros_pkgs in this ROS_DOMAIN_ID, and check profile, wrapper and "
    "that the vehicle and its sensors have these names in settings.json",
    "dji": "start psdk_ros2 in this ROS_DOMAIN_ID, and check wrapper, gnss and lidar",
}


def open_vehicle(kind: type[Component], link: Link, bus: Callable[[Link], Bus]) -> Any:
    """What a component of that kind is given. Only the driver and the supervisor can command."""
    if kind is Supervisor and not link.aircraft:
        return None  # AirSim's commands expire by themselves
    if link.kind == "airsim":
        return (AirSimVehicle if kind in (Camera, Teleporter) else AirSimMultirotor)(link)
    if kind is Bench:
        return DjiTelemetry(link, bus(link))
    wrapper = WRAPPED.get(link.kind) or plugin("vehicles", link.kind)
    return wrapper(link, bus(link), kind in (Driver, Supervisor))


def connect(kind: type[Component], settings: Any, bus: Callable[[Link], Bus]) -> Any:
    """As `open_vehicle`, once it works. Otherwise the error names what is missing."""
    if not (vehicle := open_vehicle(kind, settings.link, bus)):
        return None
    with ExitStack() as stack:
        stack.callback(vehicle.close)
        wait_for(kind, settings, vehicle)
        stack.pop_all()
    return vehicle


def check_simulator(camera: Node) -> None:
    """Find a simulator that gives no usable picture now, before any model is loaded."""
    assert camera.component
    connect(camera.component, camera.settings, lambda _: LocalBus()).close()


def wait_for(kind: type[Component], settings: Any, vehicle: Any) -> None:
    link: Link = settings.link
    wait = 0 if link.kind == "airsim" else link.timeout + link.patience
    deadline = time.monotonic() + wait
    while True:
        try:
            return probe(kind, settings, vehicle, time.monotonic())
        except VehicleError as error:
            if time.monotonic() > deadline:
                hint = (
                    f"; {HINTS[link.kind]}" if link.kind in HINTS and ";" not in str(error) else ""
                )
                raise VehicleError(f"{error}{hint}") from None
            time.sleep(0.02)


def probe(kind: type[Component], settings: Any, vehicle: Any, now: float) -> None:
    """Ask for all that such a component will. This is also what subscribes to a wrapper."""
    if kind is Camera:
        check_camera(vehicle, settings.view)
    elif kind is Video:
        vehicle.watch(now)
        _, shot = vehicle.sense(settings.depth)
        if not settings.photo_rate:
            check_fov(shot.fov, settings.view)
    elif kind is Ranger:
        for sensor in {*settings.guards, *["lidar"] * bool(settings.cloud_rate)}:
            vehicle.scan(now, sensor)
    elif kind is Bench:
        vehicle.state(now)
        vehicle.status.check()
        return
    elif kind is Driver:
        vehicle.state(now)
        if isinstance(vehicle, Dji) and (complaint := vehicle.too_slow()):
            raise VehicleError(complaint)
    for feed in getattr(vehicle, "feeds", {}).values():
        feed.check()
