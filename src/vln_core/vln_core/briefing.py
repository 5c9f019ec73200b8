"""HaL-13k's instructions: a note on the compass, a direction, and a description."""

COMPASS = "Compass north corresponds to the top of the bird's-eye-view image."
DESCRIBED = "The description of the target and its surrounding is shown below"


def parts(instruction: str) -> tuple[str, str]:
    """The direction and the description. In any other instruction, all of it is the second."""
    direction, _, description = instruction.rpartition(f"{DESCRIBED}.")
    return direction.rpartition(COMPASS)[2].strip(), description.strip()
