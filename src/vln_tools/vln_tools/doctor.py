"""`vln doctor`: what a launch would find, and how to fix it. It has no way to move a vehicle."""

import math
import os
import platform
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from functools import partial
from importlib import import_module
from typing import Any

from vln_core.bus import Fields
from vln_core.errors import InputError, VehicleError, missing_extra, require_extra
from vln_core.frames import angles_of
from vln_core.graph import Node
from vln_ros.domains import discovery, flight_domain, simulation_domain
from vln_tools.output import Result
from vln_vehicle.connect import open_vehicle, wait_for
from vln_vehicle.geodesy import FARTHEST, to_earth
from vln_vehicle.rig import Rig
from vln_vehicle.safety.envelope import Envelope
from vln_vehicle.safety.limits import STALE, Limits
from vln_vehicle.video import Video
from vln_vehicle.wrappers.cones import DJI_CONES

WATCHED = 2.0  # seconds for which each stream is timed
SYSTEMS = {"lightvln": ("lightvln_node.graph", "Hil"), "aeroduo": ("aeroduo.graph", "Dual")}
PARTS = {
    "teleporter": "vehicle", "driver": "vehicle", "bench": "aircraft",
    "camera": "camera", "video": "camera", "ranger": "ranging",
}  # fmt: skip


class Examination:
    def __init__(self) -> None:
        self.checks: list[dict[str, Any]] = []

    def check(self, name: str, test: Callable[[], str]) -> bool:
        try:
            ok, detail = True, test()
        except ModuleNotFoundError as error:
            ok, detail = False, str(missing_extra(error.name or ""))
        except (InputError, VehicleError, ImportError) as error:
            ok, detail = False, str(error)
        self.checks.append({"name": name, "ok": ok, "detail": detail})
        return ok


def run(name: str, arguments: Mapping[str, Any]) -> Result:
    exam = Examination()
    if exam.check("install", partial(_install, name)):
        module, kind = SYSTEMS[name]
        system: Rig = getattr(import_module(module), kind).from_arguments(arguments)
        os.environ.update(discovery(system.network))
        exam.check("DDS", partial(_dds, system))
        exam.check("launch arguments", partial(_arguments, system))
        if not system.simulated:
            _vehicles(exam, system)
    width = max(len(each["name"]) for each in exam.checks)
    lines = [
        f"{'ok  ' if c['ok'] else 'FAIL'}  {c['name']:{width}}  {c['detail']}" for c in exam.checks
    ]
    return {"ok": all(each["ok"] for each in exam.checks), "checks": exam.checks}, "\n".join(lines)


def _install(name: str) -> str:
    import torch

    import_module("vln_ros.node")  # and with it rclpy and our messages
    if name == "aeroduo":
        require_extra("aeroduo")
    ros = os.environ.get("ROS_DISTRO", "from wheels")
    gpu = torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU"
    return f"Python {platform.python_version()}, ROS {ros}, torch {torch.__version__}, {gpu}"


def _dds(system: Rig) -> str:
    from vln_ros.bus import RosBus

    domain = (
        flight_domain() if system.has_aircraft and not system.rehearsal else simulation_domain()
    )
    topic, kind = f"/vln_doctor_{os.getpid()}", "std_msgs/msg/UInt8"
    with closing(RosBus(domain, "doctor")) as near, closing(RosBus(domain, "echo")) as far:
        publish, take = near.publisher(topic, kind), far.subscribe(topic, kind)
        deadline = time.monotonic() + system.timeout
        while not take():
            if time.monotonic() > deadline:
                raise VehicleError(
                    f"two nodes in domain {domain} cannot hear each other; check that loopback is "
                    "up, that /dev/shm has room, and that no firewall blocks local UDP"
                )
            publish(lambda: Fields(data=1))
            time.sleep(0.02)
    return f"domain {domain}, {system.network}"


def _arguments(system: Rig) -> str:
    system.check()
    if system.simulated:
        require_extra("sim")
    for node in system.nodes():
        if node.name == "supervisor" and (barred := node.settings.limits.barred):
            raise InputError(f"the aircraft can only be shadowed; to fly, {barred}")
    return "the embedded simulator needs no further checks" if system.simulated else "complete"


def _vehicles(exam: Examination, system: Rig) -> None:
    from vln_ros.bus import RosBus

    # The vehicle can be examined before the user knows these.
    provisional = {
        "camera_fov": system.camera_fov or 179,
        "fence": system.fence * bool(system.origin or not system.needs_origin),
    }
    try:
        nodes = system.model_copy(update=provisional).nodes(system.rpc_port)
    except InputError:
        return  # the launch arguments' check has said why
    limits = {node.drone: node.settings.limits for node in nodes if node.name == "supervisor"}
    role = system.part_to_run

    def examine(node: Node) -> str:
        link, kind = node.settings.link, node.component
        assert kind
        with ExitStack() as stack:
            opened = Video if node.name == "driver" else kind  # which cannot command
            vehicle = open_vehicle(opened, link, lambda link: RosBus(link.domain, "doctor"))
            wait_for(kind, node.settings, stack.enter_context(closing(vehicle)))
            if PARTS[node.name] == "camera":
                return _camera(node, vehicle)
            if node.name == "ranger":
                return _ranging(node, vehicle)
            return _position(node, vehicle, limits[node.drone], bool(system.origin))

    for node in nodes:
        if node.name in PARTS and role in ("all", node.drone):
            exam.check(f"{node.drone} {PARTS[node.name]}".strip(), partial(examine, node))


def _position(node: Node, vehicle: Any, limits: Limits, has_origin: bool) -> str:
    link = node.settings.link
    motion = vehicle.state(time.monotonic())
    x, y, z = motion.pose.position
    if node.name == "bench":
        if vehicle.armed:
            raise VehicleError("it is armed; stop its motors")
        return f"disarmed, battery {motion.battery:.0%}"
    timing = _timed(lambda now: vehicle.state(now).stamp, "raise its rate, or lighten the load")
    if motion.trouble:
        raise VehicleError(motion.trouble)
    if link.kind == "dji":
        here = "origin:={:.8f},{:.8f},{:.2f}".format(*to_earth((x, y, z), link.origin))
        if not has_origin or math.hypot(x, y) > FARTHEST or (not motion.airborne and abs(z) > 3):
            raise InputError(f"the origin is not set to the ground here; where it stands is {here}")
    if Envelope(limits).outside(motion.pose):
        raise InputError(f"it is outside the fence, at ({x:.0f}, {y:.0f}); check fence and origin")
    heading = (90 - math.degrees(motion.pose.yaw)) % 360
    return f"{x:.1f} m east, {y:.1f} north, {z:.1f} up, heading {heading:.0f}°, {timing}"


def _camera(node: Node, vehicle: Any) -> str:
    link, timing = node.settings.link, ""
    if node.name == "video":
        timing = ", " + _timed(vehicle.watch, "start the wrapper with config/dds/large_images.xml")
    began, (_, shot) = time.monotonic(), vehicle.sense()
    if link.kind == "airsim":
        taken, decoding = 1000 * (time.monotonic() - began), 1000 * vehicle.rpc.decoding
        timing = f", in {taken:.1f} ms, of which {decoding:.1f} decoding"
    (rows, columns), pitch = shot.image.shape[:2], math.degrees(angles_of(shot.rotation)[1])
    if link.kind == "airsim" and abs(pitch - link.camera_pitch) > 10:
        raise InputError(f"it looks {pitch:.0f}° down; set its Pitch to {-link.camera_pitch:g}")
    return f"{columns}x{rows}, {round(pitch)}° down{timing}"


def _ranging(node: Node, vehicle: Any) -> str:
    def examine(sensor: str) -> str:
        timing = "for the map"
        if node.settings.guards:
            timing = _timed(lambda now: vehicle.scan(now, sensor).stamp, "raise its rate")
        obstacles = vehicle.scan(time.monotonic(), sensor)
        if len(obstacles.sectors) < (len(DJI_CONES) if sensor == "distances" else 1):
            raise VehicleError(f"{sensor} is blind on some side; check the light and the lenses")
        return f"{sensor}: {len(obstacles.points)} points, {timing}"

    return "; ".join(map(examine, node.settings.guards or ["lidar"]))


def _timed(stamp_at: Callable[[float], float], fix: str) -> str:
    oldest, end = 0.0, time.monotonic() + WATCHED
    while (now := time.monotonic()) < end:
        stamp = stamp_at(now)
        oldest = max(oldest, time.monotonic() - stamp)
        time.sleep(0.02)
    if oldest > STALE:
        raise VehicleError(
            f"it was up to {oldest:.1f} s old, and flight holds at {STALE:g} s; {fix}"
        )
    return f"at most {1000 * oldest:.0f} ms old"
