"""An instruction as the pilot reads it."""

from aeroduo_high.presets import PilotConfig
from vln_core.briefing import DESCRIBED, parts

# AeroDuo's own prompt (Apache-2.0), which its weights need to the letter, in Qwen2-VL's template.
_RELEASED = (
    "<|vision_end|>Task: Predict the probability distribution of the drone's future flight "
    "locations to search for the target.Input Image: The image is an orthophoto map generated from "
    "the drone's past flight trajectory.The top of the image corresponds to the north in the world "
    f"coordinate system.\nTarget Information: {{}}{DESCRIBED}: {{}}\n"
    "Objective: Analyze the provided orthophoto map and target information."
    "Predict the next flight location for the drone that "
    "maximize the probability of finding the target.Output a probability map, indicating the "
    "likelihood of different regions in the orthophoto map being the optimal next flight "
    "destinations.<|im_end|>\n<|im_start|>assistant\n<|vision_start|>"
)


def wording(instruction: str, config: PilotConfig) -> str:
    direction, description = parts(instruction)
    if config.released:
        return _RELEASED.format(direction or description, description)
    return f"{direction} {description}".strip()
