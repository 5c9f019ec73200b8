"""A site's folder: a card, and its mesh, textures and heights in one safetensors file."""

import shutil
from functools import lru_cache
from pathlib import Path
from typing import Literal

from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from vln_core.config import Config
from vln_core.errors import InputError
from vln_core.frames import Point
from vln_core.provenance import digest
from vln_sim.sites.mesh import Atlas, Mesh
from vln_sim.sites.site import Land
from vln_vehicle.link import Link

CARD, MESH = "scene.json", "mesh.safetensors"


class Card(Config):
    version: Literal[1]
    mesh: str
    """Its SHA-256."""
    origin: Point
    """Where the scene's origin lies in its source, in metres east, north and up."""
    airsim: Link | None = None
    """The simulator that was surveyed, whose frames training and evaluation use."""


def card_of(folder: Path) -> Card:
    if not (folder / CARD).is_file():
        raise InputError(f"{folder} is not a scene; make one with `vln scene import`")
    return Card.read(folder / CARD)


def save(folder: Path, land: Land, origin: Point, airsim: Link | None) -> None:
    save_file(land.mesh._asdict() | land.atlas._asdict() | {"tops": land.tops}, folder / MESH)
    card = Card(version=1, mesh=digest(folder / MESH), origin=origin, airsim=airsim)
    text = card.model_dump_json(indent=2, exclude_defaults=True)
    (folder / CARD).write_text(text + "\n", encoding="utf-8")
    shutil.copymode(folder / CARD, folder / MESH)  # safetensors makes its file private


@lru_cache(maxsize=2)
def land_of(folder: Path, mesh: str) -> Land:
    """The renderer trusts a mesh's indices, so it must be the one that was written."""
    try:
        if digest(folder / MESH) != mesh:
            raise InputError(f"{folder / MESH} has changed since it was imported")
        arrays = load_file(folder / MESH)
    except (SafetensorError, OSError) as error:
        raise InputError(f"cannot read {folder / MESH}: {error}") from None
    parts = [[arrays[name] for name in kind._fields] for kind in (Mesh, Atlas)]
    return Land(Mesh(*parts[0]), Atlas(*parts[1]), arrays["tops"])
