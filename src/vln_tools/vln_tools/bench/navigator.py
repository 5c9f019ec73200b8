"""The navigator beside NavRL's public checkpoint, in obstacle fields that neither has seen."""

import math
from collections import Counter
from pathlib import Path
from statistics import median

import numpy as np

from aeroduo_low import policies, rays
from aeroduo_low.policies import VelocityPolicy
from vln_sim import fields
from vln_sim.dynamics import respond
from vln_sim.fields import ARRIVED, DT, PATIENCE
from vln_tools.bench.rows import Row, row, timed
from vln_tools.output import track

FIELDS = 500
RADIUS = 0.3  # the drone that NavRL was trained for
CLOUD = 30_000


def fly(policy: VelocityPolicy, seed: int, limit: float, shielded: bool = False) -> str:
    obstacles, position, goal = fields.field(fields.FIRST_UNSEEN + seed)
    velocity = np.zeros(3)
    for _ in range(round(PATIENCE * fields.LENGTH / limit / DT)):
        points = fields.scan(obstacles, position)
        command = policy(points, goal - position, velocity, limit)
        command = rays.shield(command, points, velocity) if shielded else command
        before, velocity = velocity, respond(velocity, command, DT)
        start, position = position, position + (before + velocity) / 2 * DT
        if fields.collides(obstacles, start, position, RADIUS):
            return "collision"
        if math.dist(position, goal) < ARRIVED:
            return "arrival"
    return "timeout"


def endings(
    policy: VelocityPolicy, limit: float, shielded: bool = False, count: int = FIELDS
) -> dict[str, int]:
    return Counter(fly(policy, seed, limit, shielded) for seed in track(range(count), "fields"))


def rows(navrl: Path | None) -> list[Row]:
    ours = policies.load("nano")
    cloud = (
        np.random.default_rng(0).uniform((-20, -20, -6), (20, 20, 6), (CLOUD, 3)).astype(np.float32)
    )
    given = cloud, np.array([30.0, 5, 0]), np.array([2.0, 0, 0]), 2.0
    seconds = timed(lambda: rays.shield(ours(*given), cloud, given[2]))
    flights = {"ours, 2 m/s": endings(ours, 2), "ours, shielded, 5 m/s": endings(ours, 5, True)}
    if not navrl:
        return [
            row("navigator", seconds, None, "pass --navrl FILE to compare") | {"fields": flights}
        ]
    peer = policies.load(str(navrl))
    flights["NavRL, 2 m/s"] = endings(peer, 2)
    found = row("navigator", seconds, median(timed(lambda: peer(*given))), "NavRL, with no shield")
    return [found | {"fields": flights}]
