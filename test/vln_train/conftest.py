import json
import pickle

import pytest
from PIL import Image


@pytest.fixture
def refcoco_folder(tmp_path):
    folder = tmp_path / "refcoco"
    (folder / "train2014").mkdir(parents=True)
    Image.effect_noise((40, 30), 64).save(folder / "train2014/a.jpg")
    outlines = [[[0, 0, 20, 0, 20, 10, 0, 10]], {"counts": [39 * 30, 30], "size": [30, 40]}, []]
    instances = {
        "images": [{"id": 7, "file_name": "a.jpg"}],
        "annotations": [{"id": n, "segmentation": each} for n, each in enumerate(outlines)],
    }
    (folder / "instances.json").write_text(json.dumps(instances))
    references = [
        {"ann_id": n, "image_id": 7, "split": split, "sentences": [{"sent": "the left one"}]}
        for n, split in enumerate(["train", "train", "testA"])
    ]
    (folder / "refs(unc).p").write_bytes(pickle.dumps(references, protocol=2))
    return folder
