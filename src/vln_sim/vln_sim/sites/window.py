"""Seeing a surveyed scene through the simulator that it was made from."""

from functools import cached_property

from vln_core.errors import InputError
from vln_core.frames import Point, Pose
from vln_core.view import Pixels, View
from vln_vehicle.airsim.studio import FOV, Studio
from vln_vehicle.link import Link


class Window:
    def __init__(self, link: Link, origin: Point) -> None:
        self._link, self.origin = link, origin

    @cached_property
    def _studio(self) -> Studio:
        return Studio(self._link)

    def __call__(self, rgb: Pixels, pose: Pose, view: View, pitch: float) -> None:
        """Rows beyond AirSim's picture keep the survey's own colours."""
        if abs(view.fov - FOV) > 1:
            raise InputError(f"a surveyed scene has only {FOV:g}° pictures, and not {view.fov:g}°")
        [image] = self._studio.look(pose.shifted(*self.origin), pitch)
        rows = min(view.height, round(view.width * image.shape[0] / image.shape[1]))
        top = (view.height - rows) // 2
        rgb[top : top + rows] = View(width=view.width, height=rows, crop=True).fit(image)
