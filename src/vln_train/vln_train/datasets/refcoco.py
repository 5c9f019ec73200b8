"""RefCOCO as released: COCO's pictures and `instances.json`, and a pickle of referring phrases."""

import pickle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from vln_core.config import Record
from vln_core.errors import InputError
from vln_core.view import Pixels
from vln_train.datasets.stream import items

INSTANCES = "instances.json"
_PICTURES = "train2014", "../train2014", "../images/train2014", "../images/mscoco/images/train2014"


class Referral(NamedTuple):
    picture: Path
    phrases: list[str]
    outline: Any  # COCO's polygons as arrays, or its run lengths

    def mask(self, width: int, height: int) -> Pixels:
        if isinstance(self.outline, dict):
            runs = np.repeat(np.arange(len(self.outline["counts"])) % 2, self.outline["counts"])
            return runs.astype(np.uint8).reshape(width, height).T
        image = Image.new("L", (width, height))
        for polygon in self.outline:
            ImageDraw.Draw(image).polygon(polygon.tolist(), 1)
        return np.asarray(image)


class _Sentence(Record):
    sent: str


class _Reference(Record):
    ann_id: int
    image_id: int
    split: str
    sentences: list[_Sentence]


class _DataOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, and only plain data is loaded")


def is_refcoco(folder: Path) -> bool:
    return (folder / INSTANCES).is_file()


def read(folder: Path, root: Path | None = None) -> list[Referral]:
    """The training split. `root` holds COCO's train2014 pictures."""
    if not (files := sorted(folder.glob("refs(*).p"))) or not is_refcoco(folder):
        raise InputError(f"{folder} should hold RefCOCO's {INSTANCES} and refs(unc).p")
    source = files[-1]  # unc or umd, and not google, whose splits share pictures
    try:
        with source.open("rb") as file:
            stored = list(_DataOnly(file, encoding="latin1").load())
    except Exception as error:  # pickle raises a different error for each kind of damage
        raise InputError(f"cannot read {source}: {error}") from None
    references = [_Reference.parse(each, source) for each in stored]
    references = [each for each in references if each.split == "train" and each.sentences]
    places = [root] if root else [folder / name for name in _PICTURES]
    if not (pictures := next(filter(Path.is_dir, places), None)):
        raise InputError(f"COCO's train2014 folder is not in or beside {folder}")
    wanted, instances = {each.ann_id for each in references}, folder / INSTANCES
    try:
        names = {each["id"]: each["file_name"] for each in items(instances, "images.item")}
        outlines = {
            each["id"]: _compact(each["segmentation"])
            for each in items(instances, "annotations.item")
            if each["id"] in wanted
        }
        referrals = [
            Referral(
                pictures / names[r.image_id], [s.sent for s in r.sentences], outlines[r.ann_id]
            )
            for r in references
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{instances} does not fit {source.name}: it lacks {error}") from None
    if not referrals:
        raise InputError(f"{source} has no training split")
    return referrals


def _compact(outline: Any) -> Any:
    if isinstance(outline, dict):
        return {"counts": np.array(outline["counts"], np.int64)}
    return [np.array(polygon, np.float32) for polygon in outline if len(polygon) >= 6]
