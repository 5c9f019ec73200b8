import math

import numpy as np

from vln_core.component import Host
from vln_core.frames import Pose
from vln_core.messages import Motion
from vln_core.safety_messages import Obstacles, Sector
from vln_vehicle.ranger import Ranger, RangerSettings

ROOF, LEVEL = [4, 0, 7], Sector(0, math.pi, -0.7, 0.7, 30)


class Lidar:
    def __init__(self):
        self.host, self.now = Host(Ranger(RangerSettings(guards=["lidar"]), self)), 0

    def scan(self, now, sensor):
        return Obstacles(0, now, np.array(self.points, np.float32).reshape(-1, 3), [LEVEL])

    def hover(self, x, seconds, *points):
        """What the supervisor knows after that."""
        self.points = points
        for _ in range(round(seconds * self.host.component.rate)):
            self.now += 1 / self.host.component.rate
            self.host.step(self.now, Motion(0, Pose(x, 0, 10, 0), (0, 0, 0), False, self.now))
            [obstacles] = self.host.step(self.now)
        return obstacles.points.tolist()


def test_a_roof_under_the_lidar_is_remembered_until_it_is_seen_to_be_gone():
    lidar = Lidar()
    lidar.hover(0, 1, ROOF)
    assert lidar.hover(4, 20) == [ROOF]
    assert lidar.hover(0.2, 1) == []


def test_it_is_forgotten_from_far_away():
    lidar = Lidar()
    lidar.hover(0, 1, ROOF)
    lidar.hover(4, 5)
    lidar.hover(50, 1)
    assert lidar.hover(4, 1) == []
