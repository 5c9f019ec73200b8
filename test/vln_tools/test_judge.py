"""The fault campaign's judge, on a stand-in whose clock the test turns."""

import numpy as np
import pytest

from helpers import walls
from vln_core.bus import LocalBus
from vln_core.frames import Pose
from vln_core.local import Clock
from vln_core.mission import Hold, Velocity
from vln_sim.multirotor import SimMultirotor
from vln_sim.stand_ins.stand_in import StandIn
from vln_tools.bench.faults.judge import Demand, Judge
from vln_vehicle.link import Link
from vln_vehicle.safety.limits import Limits


class Ordered(StandIn):
    """It flies east until the order to brake, and reads that at its next tick."""

    rate, order = 50.0, np.inf

    def steer(self, now):
        self.drone.send(Hold() if now >= self.order else Velocity((2.0, 0.0, 0.0)), np.inf)
        return 0.0, 0.0


@pytest.mark.parametrize(
    ("order", "stall", "late"),
    [(0.45, 0, False), (0.51, 0, True), (0.38, 0.3, False), (0.75, 0.3, True)],
)
def test_a_late_order_is_a_violation_and_a_stalled_stand_in_is_not(order, stall, late):
    clock = Clock(-1.005)
    drone = SimMultirotor(walls(), Pose(0, 0, 50, 0), clock)
    stand_in = Ordered(drone, Link(), LocalBus(), clock, 0)
    stand_in.order, judge = order, Judge(stand_in, Limits())
    judge.allowed = True
    for tick in range(-50, 50):
        clock.now += 1 / stand_in.rate
        stand_in.tick()
        clock.now += stall * (tick == 16)  # as when drawing a picture takes long
        judge.watch()
        if tick == -1:
            judge.expect(Demand(1.0))
    assert judge.violations == ({"late braking"} if late else set())
