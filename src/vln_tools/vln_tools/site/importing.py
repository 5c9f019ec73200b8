"""`vln scene import`."""

import math
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from vln_core.errors import InputError
from vln_core.files import atomic
from vln_core.frames import Point, Pose
from vln_core.view import View
from vln_sim.render import render, top_view
from vln_sim.scenes import name_site, site
from vln_sim.sites import folder, places, placing
from vln_sim.sites.mesh import Atlas, Mesh
from vln_sim.sites.models import Model, files_in
from vln_sim.sites.site import Site
from vln_sim.sites.survey import survey
from vln_tools.output import Result, note, track
from vln_tools.pictures import captioned, label
from vln_vehicle.link import Link

TOP, PREVIEW, DRAFT = "top.png", "preview.png", "landmarks.csv"
TOP_SIZE = 1400


def from_files(
    paths: Sequence[Path], up: str | None, unit: str | None, whole: bool, out: Path
) -> Result:
    files, metres = files_in(paths), unit and _metres(unit)
    model = Model(track(files, "files"), whole)
    gltf = all(each.suffix.lower().startswith(".gl") for each in files)
    up = up or placing.guess_up(model, gltf)
    unit = unit or placing.guess_unit(model, up, gltf)
    for name in model.missing:
        note(f"missing or unreadable, and left grey: {name}")
    mesh, offset = placing.upright(model, up, metres or _metres(unit))
    result, text = _save(mesh, Atlas.of(model.images), offset, None, out)
    facts = {"up": up, "unit": unit, "textures": len(model.images), "missing": model.missing}
    return result | facts, f"read with {up} up, in {unit}; if not so, see --up and --unit\n{text}"


def from_airsim(link: Link, reach: float, height: float, out: Path) -> Result:
    mesh, offset = survey(link, reach, height, partial(track, description="pictures"))
    return _save(mesh, Atlas.of([]), offset, link, out)


def draw_top(path: Path, landmarks: Path | None = None) -> Result:
    """Again, with the landmarks as they are now."""
    scene = site(name_site(path, landmarks))
    with atomic(path / TOP) as draft:
        _top(scene).save(draft)
    rows = [each.model_dump() for each in scene.landmarks]
    return {"top": str(path / TOP), "landmarks": rows}, f"{len(rows)} landmarks: {path / TOP}"


def _metres(unit: str) -> float:
    try:
        if 0 < (metres := placing.UNITS.get(unit.lower()) or float(unit)) < math.inf:
            return metres
    except ValueError:
        pass
    raise InputError(f"--unit takes {', '.join(placing.UNITS)} or a number of metres, not '{unit}'")


def _save(mesh: Mesh, atlas: Atlas, offset: Point, airsim: Link | None, out: Path) -> Result:
    land, shift = placing.settled(mesh, atlas)
    origin, scene = tuple(np.add(offset, shift).round(3).tolist()), Site.on(land, out.name)
    with atomic(out) as draft:
        if out.is_dir():  # the landmarks that were named, and whatever else was kept there
            shutil.copytree(out, draft, symlinks=True, ignore=shutil.ignore_patterns(folder.MESH))
        draft.mkdir(exist_ok=True)
        folder.save(draft, land, origin, airsim)
        if not any((draft / name).exists() for name in places.FILES):
            (draft / DRAFT).write_text(places.draft(scene), encoding="utf-8")
            scene = scene.named(places.read_places(draft / DRAFT, scene, origin))
        _top(scene).save(draft / TOP, compress_level=1)
        _preview(scene).save(draft / PREVIEW, compress_level=1)
    size = np.ptp(mesh.vertices, axis=0).tolist()
    files = {"out": str(out), "top": str(out / TOP), "preview": str(out / PREVIEW)}
    text = (
        f"{len(mesh.faces):,} triangles, {' × '.join(f'{each:.4g}' for each in size)} m\n"
        f"look at {files['preview']}, and name the landmarks in {out / DRAFT} by {files['top']}"
    )
    return {"triangles": len(mesh.faces), "size": size, "origin": origin, **files}, text


def _top(scene: Site) -> Image.Image:
    picture = Image.fromarray(top_view(scene, 0, 0, 2 * scene.reach, TOP_SIZE))
    pen, scale = ImageDraw.Draw(picture, "RGBA"), TOP_SIZE / 2 / scene.reach
    step = next(each for each in (1, 5, 10, 25, 50, 100, 250, 500) if scene.reach / each <= 8)
    for metres in range(-(scene.reach // step) * step, scene.reach, step):
        x, y = TOP_SIZE / 2 + metres * scale, TOP_SIZE / 2 - metres * scale
        pen.line([x, 0, x, TOP_SIZE], (255, 255, 255, 90))
        pen.line([0, y, TOP_SIZE, y], (255, 255, 255, 90))
        label(pen, (x, TOP_SIZE - 10), f"x {metres}")
        label(pen, (28, y), f"y {metres}")
    for each in scene.landmarks:
        x, y = TOP_SIZE / 2 + each.x * scale, TOP_SIZE / 2 - each.y * scale
        pen.circle((x, y), each.radius * scale, outline="yellow", width=2)
        label(pen, (x, y + each.radius * scale + 12), f"{each.name} ({each.x:.0f}, {each.y:.0f})")
    return captioned(picture, ["Metres east (x) and north (y)."])


def _preview(scene: Site) -> Image.Image:
    view, views = View(width=640, height=360), []
    height = max(0.4 * scene.reach, 1.2 * float(scene.heights.values.max()))
    for side, yaw in {"south": 90, "west": 0, "north": -90, "east": 180}.items():
        pose = Pose(0, 0, height, math.radians(yaw)).moved(forward=-1.1 * scene.reach)
        rgb = render(scene, pose, view, math.atan2(height, 0.8 * scene.reach)).rgb
        views.append(np.asarray(captioned(Image.fromarray(rgb), [f"from the {side}"])))
    return Image.fromarray(np.vstack([np.hstack(views[:2]), np.hstack(views[2:])]))
