"""Whether the dual graph keeps up in real time: the gaps between the navigator's velocities."""

import time

import numpy as np

from aeroduo.graph import Dual
from vln_core.messages import Wish
from vln_sim.searches import search
from vln_sim.town import search_town
from vln_tools.bench.rows import Row, row
from vln_tools.private_graph import private_graph

PERIOD = 0.1


def rows() -> list[Row]:
    settings, arrivals = Dual(), []
    episode = search(search_town(settings.town), settings.episode)
    with private_graph(settings) as client:
        client.listen(Wish, lambda _: arrivals.append(time.perf_counter()), "low")
        client.fly(episode.instruction).raise_for_failure()
    return [row("dual", np.diff(arrivals).tolist(), PERIOD, "the paper's 10 Hz")]
