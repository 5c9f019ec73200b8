"""Reading what photogrammetry and modelling programs write."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import trimesh  # Open3D reads an OBJ in float32, which rounds a UTM northing to half a metre
from PIL import Image

from vln_core.errors import InputError
from vln_sim.sites.mesh import UNTEXTURED, Mesh

SUFFIXES = ".obj", ".glb", ".gltf", ".ply"
MOST_BYTES, MOST_TRIANGLES, MOST_VERTICES = 4 * 2**30, 30_000_000, 60_000_000
MOST_TEXELS = 150_000_000  # beyond this all textures are halved, which still leaves 6 cm on a km²
NAMED = 10
GREY = 170, 170, 170


def files_in(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for all the tiles in it."""
    files = []
    for path in paths:
        path.stat()
        found = sorted(path.rglob("*")) if path.is_dir() else [path]
        found = [each for each in found if each.suffix.lower() in SUFFIXES and each.name[0] != "."]
        if not found:
            raise InputError(f"{path} is no OBJ, glTF, GLB or PLY file, and holds none")
        if len(kinds := {each.suffix.lower() for each in found}) > 1:
            raise InputError(f"{path} holds {' and '.join(sorted(kinds))} files; name those wanted")
        files += found
    if large := [each for each in files if each.stat().st_size > MOST_BYTES]:
        raise InputError(f"{large[0]} is over {MOST_BYTES >> 30} GB; export it in tiles")
    return list(dict.fromkeys(files))


class Model:
    """In the files' own axes and unit, less `offset`, so that float32 holds it."""

    def __init__(self, files: Iterable[Path], whole: bool = True) -> None:
        """Without `whole`, a missing texture is only noted."""
        self.parts: list[Mesh] = []  # a cloud has no faces
        self.images: list[Image.Image] = []
        self.missing: list[str] = []
        self.offset, self._shrunk, self._sizes = np.zeros(3), 1, np.zeros(2, np.int64)
        logging.getLogger("trimesh").setLevel(logging.CRITICAL)
        Image.MAX_IMAGE_PIXELS = 16384**2
        for file in files:
            try:
                with np.errstate(all="ignore"):
                    self.parts += self._read(file)
            except InputError:
                raise
            except Exception as error:  # each of trimesh's parsers fails in its own way
                raise InputError(f"cannot read {file}: {error!r}") from None
        if self.missing and whole:
            more = f" and {len(self.missing) - NAMED} more" * (len(self.missing) > NAMED)
            raise InputError(
                f"missing or unreadable: {', '.join(self.missing[:NAMED])}{more}; "
                "put them beside the model, or pass --allow-missing to leave those parts grey"
            )

    def _read(self, file: Path) -> Iterator[Mesh]:
        beside, numbers, found = _Beside(file), dict[int, int](), False
        scene = trimesh.load_scene(file, file.suffix[1:].lower(), beside, process=False)
        for node in scene.graph.nodes_geometry:
            placement, name = scene.graph[node]
            part = scene.geometry[name]
            if not isinstance(part, trimesh.Trimesh | trimesh.PointCloud) or not len(part.vertices):
                continue
            vertices = trimesh.transform_points(part.vertices, placement)
            faces = np.asarray(getattr(part, "faces", ()), np.int64).reshape(-1, 3)
            self._check(file, vertices, faces)
            if not self._sizes.any():
                self.offset = vertices[0].copy()
            self._sizes += len(faces), len(vertices)
            found = True
            yield self._painted(Mesh.plain(vertices - self.offset, faces, GREY), part, numbers)
        self.missing += [f"{name} (for {file.name})" for name in dict.fromkeys(beside.missing)]
        if not found:
            raise InputError(f"{file} holds no triangles or points")

    def _check(self, file: Path, vertices: Any, faces: Any) -> None:
        if not np.isfinite(vertices).all() or not np.ptp(vertices, axis=0).any():
            raise InputError(f"{file} has coordinates that are not finite, or are compressed")
        if faces.size and not 0 <= faces.min() <= faces.max() < len(vertices):
            raise InputError(f"{file} has faces whose vertices it lacks")
        if (self._sizes + (len(faces), len(vertices)) > (MOST_TRIANGLES, MOST_VERTICES)).any():
            raise InputError(
                f"the limits are {MOST_TRIANGLES:,} triangles and {MOST_VERTICES:,} points; "
                "export a coarser model"
            )

    def _painted(self, mesh: Mesh, part: Any, numbers: dict[int, int]) -> Mesh:
        visual, material = part.visual, getattr(part.visual, "material", None)
        if not material:
            colours: Any = visual.vertex_colors if visual.kind else ()
            return mesh._replace(colours=colours[:, :3].copy()) if len(colours) else mesh
        image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
        invented = image and image.size == (2, 2) and not image.format  # by trimesh
        if not image or invented or visual.uv is None or len(visual.uv) != len(mesh.vertices):
            colours = visual.vertex_attributes.get("color", material.main_color)
            return Mesh.plain(*mesh[:2], trimesh.visual.color.to_rgba(colours)[..., :3])
        if id(image) not in numbers:
            numbers[id(image)] = self._keep(image)
        uvs = np.nan_to_num(visual.uv[:, :2]).clip(-1e6, 1e6).astype(np.float32)
        return mesh._replace(textures=mesh.textures - UNTEXTURED + numbers[id(image)], uvs=uvs)

    def _keep(self, image: Image.Image) -> int:
        self.images.append(image.convert("RGB").reduce(self._shrunk))
        image.close()
        while sum(each.width * each.height for each in self.images) > MOST_TEXELS:
            self.images, self._shrunk = [each.reduce(2) for each in self.images], 2 * self._shrunk
        return len(self.images) - 1


class _Beside(trimesh.resolvers.FilePathResolver):
    """Finds a model's other files as Windows would, and notes those that trimesh would skip."""

    def __init__(self, file: Path) -> None:
        super().__init__(str(file))
        self._folder, self.missing = file.parent, list[str]()

    def get(self, name: str) -> bytes:
        path = Path(name.strip().replace("\\", "/"))
        alike = (each for each in self._folder.rglob("*") if each.name.lower() == path.name.lower())
        try:
            found = self._folder / path if (self._folder / path).is_file() else min(alike)
            if found.suffix.lower() in Image.registered_extensions():
                Image.open(found).close()
            return found.read_bytes()
        except (ValueError, OSError):
            self.missing.append(path.name)
            raise FileNotFoundError(path.name) from None
