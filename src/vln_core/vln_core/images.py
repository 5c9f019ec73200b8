"""Reading picture files, with errors that name them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageOps

from vln_core.errors import InputError
from vln_core.frames import Floats
from vln_core.view import Pixels


def read_image(file: Path | IO[bytes], name: object = None) -> Pixels:
    with opened(file, name) as image:
        if image.mode[0] in "IF":  # converting would clip it to white
            raise InputError(
                f"{name or file} has more than 8 bits of grey; save it as an 8-bit image"
            )
        ImageOps.exif_transpose(image, in_place=True)
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def read_depth(file: Path) -> Floats:
    with opened(file) as image:
        return np.asarray(image.convert("F"))


@contextmanager
def opened(file: Path | IO[bytes], name: object = None) -> Iterator[Image.Image]:
    try:
        with Image.open(file) as image:
            yield image
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {name or file} as an image: {reason}") from None
