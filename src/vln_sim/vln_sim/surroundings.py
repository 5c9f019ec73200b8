"""What a pilot could name from where the drone is, in the words that instructions use."""

import math

from vln_core.frames import Pose
from vln_sim.routes import PLAINLY_VISIBLE, sightings
from vln_sim.scene import Scene

# The largest bearing that each direction covers, in degrees either way.
_DIRECTIONS = {15: "ahead", 45: "slightly {}", 105: "{}", 135: "sharp {}", 180: "behind"}


def surroundings(scene: Scene, pose: Pose) -> list[str]:
    """One line for each direction that has landmarks in plain sight, from left to right."""
    names: dict[str, list[str]] = {}
    for sighting in sorted(sightings(scene, pose), key=lambda sighting: -sighting.bearing):
        if sighting.visibility >= PLAINLY_VISIBLE:
            degrees = math.degrees(sighting.bearing)
            direction = next(words for limit, words in _DIRECTIONS.items() if abs(degrees) <= limit)
            direction = direction.format("left" if degrees > 0 else "right")
            names.setdefault(direction, []).append(
                f"{sighting.landmark.name} ({sighting.distance:.0f} m)"
            )
    return [f"{direction:>14}: {', '.join(found)}" for direction, found in names.items()]
