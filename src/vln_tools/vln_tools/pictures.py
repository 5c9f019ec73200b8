"""Pictures of a scene: the route from above, the view all round, and the camera's animation."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from vln_core.episode import Episode
from vln_core.frames import Point, Pose
from vln_core.messages import Frame, Progress
from vln_core.protocols import SUCCESS_RADIUS
from vln_core.view import View
from vln_sim.render import render, top_view
from vln_sim.routes import PLAINLY_VISIBLE, sightings
from vln_sim.scene import Scene

MAP_SIZE, MAP_MARGIN = 800, 55  # pixels, metres
ZOOM_WIDTH = 576
LINE = 20
FLOWN, REFERENCE, GOAL = "#00e5ff", "white", "#7cff6b"
_FONT = ImageFont.load_default(15)


def route_map(
    scene: Scene, path: Sequence[Point], episode: Episode | None, title: str
) -> Image.Image:
    points = np.array([*path, *(episode.reference if episode else [])])[:, :2]
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    span = np.ptp(points, axis=0).max() + 2 * MAP_MARGIN
    picture = Image.fromarray(top_view(scene, centre[0], centre[1], span, MAP_SIZE))
    pen, scale = ImageDraw.Draw(picture), MAP_SIZE / span

    def at(x: float, y: float, *_: float) -> tuple[float, float]:
        return MAP_SIZE / 2 + (x - centre[0]) * scale, MAP_SIZE / 2 - (y - centre[1]) * scale

    legend = "Blue: the flight. North is up."
    if episode:
        pen.line([at(*point) for point in episode.reference], REFERENCE, 2)
        pen.circle(at(*episode.goal), SUCCESS_RADIUS * scale, outline=GOAL, width=3)
        legend += f" White: the expert's. Green: {SUCCESS_RADIUS:g} m around the goal."
    pen.line([at(*point) for point in path], FLOWN, 5, joint="curve")
    for landmark in scene.landmarks:
        label(pen, at(landmark.x, landmark.y - landmark.radius - 2), landmark.name)
    for point, name in (path[0], "start"), (path[-1], "end"):
        x, y = at(*point)
        pen.circle((x, y), 7, FLOWN, "black")
        label(pen, (x, y - 18), name)
    return captioned(picture, [*textwrap.wrap(title, 100), legend])


def panorama(scene: Scene, pose: Pose) -> Image.Image:
    """Four views from the pose, with every landmark in plain sight named."""
    view = View(width=640, height=360)
    sheet = Image.new("RGB", (2 * view.width, 2 * (view.height + LINE + 8)))
    directions = {"ahead": 0, "behind": 180, "left": 90, "right": -90}
    for place, (name, degrees) in enumerate(directions.items()):
        facing = pose.moved(turn=math.radians(degrees))
        picture = render(scene, facing, view)
        image = Image.fromarray(picture.rgb)
        for sighting in sightings(scene, facing):
            rows, columns = np.nonzero(picture.instances == 1 + sighting.number)
            if len(rows) and sighting.visibility >= PLAINLY_VISIBLE:
                x, y = min(max(columns.mean(), 60), view.width - 60), max(rows.min() - 10, 10)
                label(ImageDraw.Draw(image), (x, y), sighting.landmark.name)
        tile = captioned(image, [name])
        sheet.paste(tile, (place % 2 * tile.width, place // 2 * tile.height))
    return sheet


def save_animation(path: Path, frames: Sequence[Frame], steps: Sequence[Progress]) -> None:
    """The frames that the policy saw, each above what it chose."""
    images = []
    for frame, step in zip(frames, steps, strict=False):
        height, width, _ = frame.image.shape
        size = (ZOOM_WIDTH, ZOOM_WIDTH * height // width)
        image = Image.fromarray(frame.image).resize(size, Image.Resampling.BICUBIC)
        caption = f"step {step.step + 1}: {step.action} ({step.confidence:.0%})"
        images.append(captioned(image, [caption]).quantize(method=Image.Quantize.FASTOCTREE))
    durations = [300] * (len(images) - 1) + [1500]
    images[0].save(path, save_all=True, append_images=images[1:], duration=durations, loop=0)


def label(pen: ImageDraw.ImageDraw, place: tuple[float, float], text: str) -> None:
    pen.text(place, text, "white", _FONT, anchor="mm", stroke_width=2, stroke_fill="black")


def captioned(image: Image.Image, lines: Sequence[str]) -> Image.Image:
    sheet = Image.new("RGB", (image.width, image.height + LINE * len(lines) + 8), "#15181d")
    sheet.paste(image)
    for number, line in enumerate(lines):
        ImageDraw.Draw(sheet).text((8, image.height + 4 + LINE * number), line, "white", _FONT)
    return sheet
