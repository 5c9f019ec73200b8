"""The simulated drone. The local runner flies it directly, and the RPC server for a client."""

from vln_core.frames import Pose
from vln_core.mission import Command, MoveTo
from vln_core.view import Pixels, View
from vln_sim.render import Picture, render
from vln_sim.scene import Scene


class SimVehicle:
    def __init__(self, scene: Scene, pose: Pose, view: View | None = None) -> None:
        self.view = view or View()
        self.fov = self.view.fov
        self.place(scene, pose)

    def place(self, scene: Scene, pose: Pose) -> None:
        self.scene, self.pose, self.collided = scene, pose, False

    def picture(self) -> Picture:
        return render(self.scene, self.pose, self.view)

    def state(self) -> tuple[Pose, bool]:
        collided, self.collided = self.collided, False
        return self.pose, collided

    def sense(self) -> tuple[Pose, Pixels]:
        return self.pose, self.picture().rgb

    def send(self, command: Command) -> None:
        if isinstance(command, MoveTo):
            contact = self.scene.contact(self.pose.position, command.pose.position)
            self.pose = Pose(*contact, command.pose.yaw) if contact else command.pose
            self.collided |= contact is not None
