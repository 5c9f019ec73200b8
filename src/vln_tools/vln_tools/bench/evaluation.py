"""Closed-loop decisions per second in the towns, with the shipped weights, as `vln eval` flies."""

import time

from vln_sim.routes import routes
from vln_sim.town import FIRST_UNSEEN
from vln_tools.bench.rows import Row, tally
from vln_tools.evaluate import route
from vln_tools.evaluate.trial import Trial, fly
from vln_tools.output import track

EPISODES, TOWNS = 300, 30


def rows(jobs: int) -> list[Row]:
    """The time includes starting the processes, and building each town."""
    episodes = list(routes(range(FIRST_UNSEEN, FIRST_UNSEEN + TOWNS), EPISODES))
    began, trial = time.perf_counter(), Trial()
    flights = fly(route.build, trial, episodes, jobs, together=route.together(trial))
    decisions = sum(len(flight.actions) for flight in track(flights, "flights", EPISODES))
    return [tally("eval", decisions / (time.perf_counter() - began), "decisions/s")]
