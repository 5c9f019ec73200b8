"""The time that `vln replay` takes for each decision, beside what the model took in flight."""

import tempfile
from pathlib import Path

from vln_core.messages import Proposal
from vln_core.view import View
from vln_tools.bench.loop import overheads
from vln_tools.bench.rows import Row, row, timed
from vln_tools.replay import exact
from vln_tools.replay.log import Log, Said


def rows() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        overheads(View(), bags=folder)
        said = (item for _, item in Log(Path(folder)) if isinstance(item, Said))
        flown = [each.message.seconds for each in said if each.kind is Proposal]
        runs = timed(lambda: exact.run(Log(Path(folder)), {}, None, None), runs=3)
    seconds = [each / len(flown) for each in runs]
    return [row("replay", seconds, sum(flown) / len(flown), "the model alone, in flight")]
