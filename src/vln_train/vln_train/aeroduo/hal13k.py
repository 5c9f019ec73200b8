"""The pilot's fine-tuning data from HaL-13k: a map of the flight so far, and where it goes next."""

from random import Random

import numpy as np

from aeroduo_high import ortho
from aeroduo_high.bearing import stated_yaw
from aeroduo_high.mapper import FRAMES, Altitudes
from aeroduo_high.presets import PilotConfig
from aeroduo_high.sheet import STEP_SCALE, Sheet
from vln_core.search_messages import Map
from vln_train.aeroduo.surveys import HIGH_AHEAD, Question, Survey, guidance_label, survey
from vln_train.datasets import hal13k

LOW_AHEAD = 30  # waypoints, as in the released code


def draw(episode: hal13k.Sought, config: PilotConfig, random: Random) -> Survey:
    """Altitudes are counted as in evaluation, where the low drone starts at its usual one."""
    moments = hal13k.moments(episode)
    now, cell = random.randrange(len(moments)), hal13k.survey_of(episode.scene).cell
    lift = Altitudes().low_altitude - episode.start.z
    tiles = []
    for moment in np.unique(np.linspace(0, now, FRAMES).round().astype(int)):
        shot = hal13k.shot(episode, moments[moment])
        x, y, z = shot.position
        tiles.append(ortho.rectify(shot._replace(position=(x, y, z + lift)), cell))
    path = [tile.camera for tile in [tiles[0], *tiles]]
    sheet = Sheet(Map(0, now, *ortho.stitch(tiles, cell), path), config)

    later = hal13k.high_position(episode, moments[min(now + HIGH_AHEAD, len(moments) - 1)])
    step = (np.subtract(later, path[-1])[:2] / STEP_SCALE).astype(np.float32)
    last = len(episode.reference) - 1
    waypoint = min(round(now * max(1, last / max(len(moments) - 1, 1))), last)
    label = guidance_label(sheet, episode.reference[waypoint : waypoint + LOW_AHEAD + 1])
    hints = sheet.hints(stated_yaw(episode.instruction))
    return survey(
        sheet, [Question(sheet.ask(episode.instruction), label, hints, sheet.offsets(), step)]
    )
