"""A flying vehicle's camera: a pulse while its video is live, and the pictures of a mission."""

import math

from vln_core.component import Component, Inputs
from vln_core.errors import VehicleError
from vln_core.frames import angles_of
from vln_core.messages import Frame, Message, Outcome, Photo, State
from vln_core.mission import Mission
from vln_core.safety_messages import Pulse
from vln_core.vehicle import Multirotor
from vln_vehicle.camera import CameraSettings
from vln_vehicle.rectify import rectify
from vln_vehicle.safety.monitor import VIDEO

DOUBT = 1.5  # the video may be this many times later than stated
GIMBAL_PATIENCE = 5.0
GIMBAL_ASKEW = 3.0  # degrees


class VideoSettings(CameraSettings):
    photo_rate: float = 0.0
    depth: bool = False


class Video(Component):
    Settings = VideoSettings
    inputs, triggers, outputs = (State, Outcome), (), (Pulse, Photo, Frame)
    senses = True
    always = True

    def __init__(self, settings: VideoSettings, given: Multirotor) -> None:
        self._settings, self._vehicle, self.rate = settings, given, settings.link.rate
        self._count, self._sent = 0, -math.inf
        if not settings.photo_rate:
            settings.view.warm_up()

    def reset(self, mission: Mission) -> None:
        self._awaited: tuple[State, float] | None = None

    def step(self, now: float, inputs: Inputs) -> list[Message]:
        live, settings = self._vehicle.watch(now), self._settings
        outputs: list[Message] = [Pulse(0, VIDEO, now - live)]
        if not inputs.mission or inputs.get(Outcome):
            return outputs
        if state := inputs.take(State):
            # Video is stamped on arrival, so a picture from after the move must be waited for.
            self._awaited = state, now + DOUBT * settings.link.video_delay
        if self._awaited and live > self._awaited[1]:
            outputs += self._frame(now, *self._awaited)
        if settings.photo_rate and live - self._sent > 1 / settings.photo_rate - 0.5 / self.rate:
            _, shot = self._vehicle.sense(settings.depth)
            askew = abs(math.degrees(angles_of(shot.rotation)[1]) - settings.link.camera_pitch)
            # A gimbal turns only once the mission has the aircraft, and takes a second or two.
            if settings.link.kind != "dji" or askew < GIMBAL_ASKEW:
                self._count, self._sent = self._count + 1, live
                outputs.append(Photo(inputs.mission, self._count, shot))
        return outputs

    def _frame(self, now: float, state: State, due: float) -> list[Frame]:
        view, (pose, shot) = self._settings.view, self._vehicle.sense()
        if (image := rectify(shot, pose.yaw, view)) is not None:
            self._awaited = None
            return [Frame(state.mission, state.step, state.pose, image)]
        if now - due > GIMBAL_PATIENCE:
            raise VehicleError(
                "the camera does not cover the checkpoint's view; "
                f"point it straight ahead and {view.pitch:g}° down"
            )
        return []
