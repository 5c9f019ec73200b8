"""Ray casting with Embree.

embreex supplies the library. Its Python calls trace one ray at a time, so we call the same
library's ray packets from numba, which is several times faster for a camera's coherent rays.
"""

import ctypes
import weakref
from ctypes import c_char_p, c_int, c_size_t, c_uint, c_void_p
from typing import Any

import llvmlite.binding
import numpy as np
from embreex import rtcore
from numba import njit, types
from numpy.typing import NDArray

from vln_core.frames import Floats

Indices = NDArray[np.int32]
MISS = -1

# Constants and row numbers of a ray packet, from Embree 4's rtcore headers.
_TRIANGLES, _INDEX_BUFFER, _VERTEX_BUFFER, _UINT3, _FLOAT3 = 0, 0, 1, 0x5003, 0x9003
_COHERENT, _ALL_FEATURES, _HAS_16_LANES = 1 << 16, -1, 34
_ORIGIN, _DIRECTION, _FAR, _MASK, _PRIMITIVE, _GEOMETRY, _ROWS = 0, 4, 8, 9, 17, 18, 24

_embree = ctypes.CDLL(rtcore.__file__)


def _bind(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((name, _embree))


_device = _bind("rtcNewDevice", c_void_p, c_char_p)(b"threads=1")
_new_scene = _bind("rtcNewScene", c_void_p, c_void_p)
_new_geometry = _bind("rtcNewGeometry", c_void_p, c_void_p, c_int)
_new_buffer = _bind(
    "rtcSetNewGeometryBuffer", c_void_p, c_void_p, c_int, c_uint, c_int, c_size_t, c_size_t
)
_attach = _bind("rtcAttachGeometry", c_uint, c_void_p, c_void_p)
_commit_geometry = _bind("rtcCommitGeometry", None, c_void_p)
_release_geometry = _bind("rtcReleaseGeometry", None, c_void_p)
_commit_scene = _bind("rtcCommitScene", None, c_void_p)
_release_scene = _bind("rtcReleaseScene", None, c_void_p)

# A packet wider than the processor's vectors would be traced ray by ray.
PACKET = (
    16 if _bind("rtcGetDeviceProperty", c_size_t, c_void_p, c_int)(_device, _HAS_16_LANES) else 8
)
_INTERSECT = f"rtcIntersect{PACKET}"
# Linking by name, not by address, lets numba keep the compiled kernel between runs.
llvmlite.binding.add_symbol(_INTERSECT, ctypes.cast(_embree[_INTERSECT], c_void_p).value)
_intersect = types.ExternalFunction(_INTERSECT, types.void(*[types.uintp] * 4))


class RayCaster:
    def __init__(self, vertices: Floats, faces: Indices | None = None) -> None:
        """Without `faces`, every three vertices are a triangle."""
        vertices = np.ascontiguousarray(vertices, np.float32)
        corners = np.arange(len(vertices)).reshape(-1, 3) if faces is None else faces
        corners = np.ascontiguousarray(corners, np.int32)
        self._scene = _new_scene(_device)
        geometry = _new_geometry(_device, _TRIANGLES)
        for rows, kind, form in (
            (vertices, _VERTEX_BUFFER, _FLOAT3),
            (corners, _INDEX_BUFFER, _UINT3),
        ):
            buffer = _new_buffer(geometry, kind, 0, form, rows.strides[0], len(rows))
            ctypes.memmove(buffer, rows.ctypes.data, rows.nbytes)
        _commit_geometry(geometry)
        _attach(self._scene, geometry)
        _release_geometry(geometry)
        _commit_scene(self._scene)
        weakref.finalize(self, _release_scene, self._scene)

    def cast(self, origins: NDArray[Any], directions: NDArray[Any]) -> tuple[Floats, Indices]:
        """Each ray's first hit: how many direction lengths away it is, and which triangle.

        Both arguments are xyz × count; either may have one column that all rays share.
        """
        origins = np.ascontiguousarray(origins, np.float32)
        directions = np.ascontiguousarray(directions, np.float32)
        return _cast(self._scene, origins, directions)


@njit(cache=True, nogil=True)
def _cast(scene: int, origins: Floats, directions: Floats) -> tuple[Floats, Indices]:
    count = max(origins.shape[1], directions.shape[1])
    distances, triangles = np.empty(count, np.float32), np.empty(count, np.int32)
    memory = np.zeros((_ROWS + 2) * PACKET, np.float32)
    skip = -np.int64(memory.ctypes.data) % 64 // 4  # Embree wants packets on 64-byte boundaries
    packet = memory[skip : skip + (_ROWS + 1) * PACKET].reshape(_ROWS + 1, PACKET)
    numbers = packet.view(np.int32)
    active = numbers[_ROWS]
    options = np.zeros(8, np.int32)
    options[0], options[1] = _COHERENT, _ALL_FEATURES
    for first in range(0, count, PACKET):
        used = min(PACKET, count - first)
        for row, columns in (_ORIGIN, origins), (_DIRECTION, directions):
            if columns.shape[1] > 1 or first == 0:  # a shared column stays in the packet
                for lane in range(used):
                    ray = np.uintp(first + lane if columns.shape[1] > 1 else 0)
                    for axis in range(3):
                        packet[row + axis, lane] = columns[axis, ray]
        for lane in range(PACKET):
            active[lane] = -1 if lane < used else 0
            packet[_FAR, lane] = np.inf
            numbers[_MASK, lane] = -1
            numbers[_PRIMITIVE, lane] = numbers[_GEOMETRY, lane] = MISS
        _intersect(active.ctypes.data, scene, packet.ctypes.data, options.ctypes.data)
        # Reading `options` after the call also keeps numba from freeing it before.
        options[0] = _COHERENT
        for lane in range(used):
            distances[first + lane] = packet[_FAR, lane]
            triangles[first + lane] = numbers[_PRIMITIVE, lane]
    return distances, triangles
