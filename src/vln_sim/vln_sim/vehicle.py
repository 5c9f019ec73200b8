"""The simulated drone. The local runner flies it directly, and the RPC server for a client."""

from vln_core.frames import Point, Pose, rotation_of
from vln_core.messages import Motion
from vln_core.mission import Command, MoveTo
from vln_core.view import Shot, View
from vln_sim.render import render
from vln_sim.scene import Picture, Scene


class SimVehicle:
    name, camera = "drone", "front_center"
    pitch = 0.0  # the camera's, downwards; it is gimballed
    tilt = 0.0  # of the whole drone, if a client has posed it so
    origin: Point = (0.0, 0.0, 0.0)  # where AirSim would have spawned it

    def __init__(self, scene: Scene, pose: Pose, view: View | None = None) -> None:
        self.view = view or View()
        self.place(scene, pose)

    def place(self, scene: Scene, pose: Pose) -> None:
        self.scene, self.pose, self.collided, self.landed = scene, pose, False, False
        self.velocity: Point = (0.0, 0.0, 0.0)

    def catch_up(self) -> None:
        """Move on to the present. Between teleports nothing moves."""

    def picture(self) -> Picture:
        return render(self.scene, self.pose, self.view, self.tilt + self.pitch)

    def state(self, now: float = 0.0) -> Motion:
        self.catch_up()
        collided, self.collided = self.collided, False
        return Motion(0, self.pose, self.velocity, collided, now, airborne=not self.landed)

    def sense(self, depth: bool = False) -> tuple[Pose, Shot]:
        self.catch_up()
        picture, rotation = self.picture(), rotation_of(self.pose.yaw, self.tilt + self.pitch)
        ranges = picture.depth if depth else None
        return self.pose, Shot(picture.rgb, self.pose.position, rotation, self.view.fov, ranges)

    def send(self, command: Command) -> None:
        if isinstance(command, MoveTo):
            contact = self.scene.contact(self.pose.position, command.pose.position)
            self.pose = Pose(*contact, command.pose.yaw) if contact else command.pose
            self.collided |= contact is not None

    def close(self) -> None:
        pass
