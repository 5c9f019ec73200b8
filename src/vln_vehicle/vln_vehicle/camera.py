"""The camera: one frame for each confirmed pose, at the model's size."""

from vln_core.component import Component, Inputs
from vln_core.errors import InputError
from vln_core.messages import Frame, State
from vln_core.vehicle import Vehicle
from vln_core.view import View
from vln_vehicle.airsim.vehicle import AirSimSettings, AirSimVehicle
from vln_vehicle.polling import attempts

FOV_TOLERANCE = 1.0


class CameraSettings(AirSimSettings, View):
    pass


def check_camera(vehicle: Vehicle, view: View) -> None:
    """A simulator is ready only once it has given a picture that the model can use."""
    if abs(vehicle.fov - view.fov) > FOV_TOLERANCE:
        raise InputError(
            f"the camera sees {vehicle.fov:g}° and the checkpoint was trained on {view.fov:g}°; "
            "set FOV_Degrees in AirSim's settings.json"
        )
    vehicle.sense()


class Camera(Component):
    Settings = CameraSettings
    inputs, outputs = (State,), (Frame,)

    def __init__(self, settings: CameraSettings, given: Vehicle | None = None) -> None:
        self._settings = settings
        self._vehicle = given or AirSimVehicle(settings)
        check_camera(self._vehicle, settings)

    def step(self, now: float, inputs: Inputs) -> list[Frame]:
        state = inputs.get(State)
        if not state or state.collided:
            return []
        for _ in attempts(self._settings.timeout, "picture was taken", state.pose):
            pose, image = self._vehicle.sense()
            if pose.near(state.pose):
                break
        return [Frame(state.mission, state.step, state.pose, self._settings.fit(image))]
