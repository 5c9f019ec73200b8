"""A teleporting vehicle's camera: one frame for each confirmed pose, as the model sees."""

from vln_core.component import Component, Inputs
from vln_core.errors import InputError
from vln_core.messages import Frame, State
from vln_core.vehicle import Vehicle
from vln_core.view import Pixels, View
from vln_vehicle.link import Linked
from vln_vehicle.polling import attempts
from vln_vehicle.rectify import aligned, check_fov, rectify


class CameraSettings(Linked):
    view: View = View()


def check_camera(vehicle: Vehicle, view: View) -> None:
    """A simulator is ready only once it has given a picture that the model can use."""
    pose, shot = vehicle.sense()
    check_fov(shot.fov, view)
    _usable(aligned(shot, pose.yaw, view), view)


class Camera(Component):
    Settings = CameraSettings
    inputs, outputs = (State,), (Frame,)
    senses = True

    def __init__(self, settings: CameraSettings, given: Vehicle) -> None:
        self._settings, self._vehicle = settings, given
        settings.view.warm_up()

    def step(self, now: float, inputs: Inputs) -> list[Frame]:
        state, view = inputs.get(State), self._settings.view
        if not state or state.collided:
            return []
        for _ in attempts(self._settings.link.timeout, "picture was taken", state.pose):
            pose, shot = self._vehicle.sense()
            if pose.near(state.pose):
                break
        image = _usable(rectify(shot, pose.yaw, view), view)
        return [Frame(state.mission, state.step, state.pose, image)]


def _usable(image: Pixels | None, view: View) -> Pixels:
    if image is None:
        raise InputError(
            f"the camera does not cover the checkpoint's view, which is straight ahead and "
            f"{view.pitch:g}° down; set its Pitch and Yaw in AirSim's settings.json"
        )
    return image
