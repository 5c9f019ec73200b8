"""ROS 2's wire format, from and to plain values, as the installed .msg files lay it out.

A node that has just woken takes five times as long to go through rclpy's message classes.
Here a message is a dict, or a tuple if it is only numbers of one type, as a point is.
"""

import re
import struct
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from vln_core.resources import share

HEADER = b"\0\1\0\0"  # little-endian CDR. Alignment counts from its end.
_CODES = {
    "bool": "?", "int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i",
    "uint32": "I", "int64": "q", "uint64": "Q", "float32": "f", "float64": "d",
}  # fmt: skip
# A type, perhaps brackets with a size or a bound, and a name. A constant has `=` after that.
_FIELD = re.compile(r"^ *([\w/]+)(\[(?:(\d+)|<=(\d+))?\])? +(\w+)\b(?! *=)", re.MULTILINE)
Fields = dict[str, Any]


class Conversion(NamedTuple):
    to_plain: Callable[[Any], Any]
    from_plain: Callable[[Any], Any]


class Part(Protocol):
    zero: Any  # stands in for a field that is left out

    def write(self, data: bytearray, value: Any) -> None: ...

    def read(self, data: bytes, at: int) -> tuple[Any, int]:
        """The value, and where the next begins."""


class Numbers:
    """So many of one type, or with no count, one alone."""

    def __init__(self, code: str, count: int = 0) -> None:
        self._layout, self._size = struct.Struct(f"{count or ''}{code}"), struct.calcsize(code)
        self._alone, self.zero = not count, (0,) * count or 0

    def write(self, data: bytearray, value: Any) -> None:
        data += bytes((4 - len(data)) % self._size)
        data += self._layout.pack(value) if self._alone else self._layout.pack(*value)

    def read(self, data: bytes, at: int) -> tuple[Any, int]:
        at += (4 - at) % self._size
        values = self._layout.unpack_from(data, at)
        return values[0] if self._alone else values, at + self._layout.size


_numbers = lru_cache(maxsize=256)(Numbers)
_COUNT = _numbers("I")


def _count(data: bytes, at: int) -> tuple[int, int]:
    count, at = _COUNT.read(data, at)
    if count > len(data) - at:
        raise ValueError("it is cut short")
    return count, at


class Bytes:
    """It takes any contiguous buffer, and gives one that is writable."""

    zero = b""

    def write(self, data: bytearray, value: Any) -> None:
        _COUNT.write(data, (view := memoryview(value)).nbytes)
        data += view

    def read(self, data: bytes, at: int) -> tuple[bytearray, int]:
        count, at = _count(data, at)
        return bytearray(memoryview(data)[at : at + count]), at + count


class Text:
    zero = ""

    def write(self, data: bytearray, value: str) -> None:
        _COUNT.write(data, len(text := value.encode() + b"\0"))
        data += text

    def read(self, data: bytes, at: int) -> tuple[str, int]:
        count, at = _count(data, at)
        return data[at : at + count - 1].decode(), at + count


class List:
    zero = ()

    def __init__(self, item: Part | str, bound: int) -> None:
        """Its items are parts, or numbers of that code."""
        self._item, self._bound = item, bound

    def write(self, data: bytearray, value: Sequence[Any]) -> None:
        if 0 < self._bound < len(value):
            raise ValueError(f"a list of {len(value)} may hold only {self._bound}")
        _COUNT.write(data, len(value))
        if not isinstance(self._item, str):
            for item in value:
                self._item.write(data, item)
        elif len(value):
            _numbers(self._item, len(value)).write(data, value)

    def read(self, data: bytes, at: int) -> tuple[list[Any], int]:
        (count, at), items = _count(data, at), []
        if not isinstance(self._item, str):
            for _ in range(count):
                item, at = self._item.read(data, at)
                items.append(item)
        elif count:
            items, at = _numbers(self._item, count).read(data, at)
        return list(items), at


class Converted:
    zero = None

    def __init__(self, part: Part, conversion: Conversion) -> None:
        self._part, (self._to_plain, self._from_plain) = part, conversion

    def write(self, data: bytearray, value: Any) -> None:
        self._part.write(data, self._part.zero if value is None else self._to_plain(value))

    def read(self, data: bytes, at: int) -> tuple[Any, int]:
        value, at = self._part.read(data, at)
        return self._from_plain(value), at


class Record:
    zero: Mapping[str, Any] = {}

    def __init__(self, kind: str, conversions: Mapping[str, Conversion]) -> None:
        """A conversion is for every field of a type, or for the one named `TYPE.FIELD`."""
        self._parts: list[tuple[str, Part]] = []
        for inner, listed, size, bound, name in _fields(kind):
            part = _list(inner, size, bound, conversions) if listed else _part(inner, conversions)
            self._parts.append((name, _converted(part, conversions.get(f"{kind}.{name}"))))

    def encode(self, fields: Mapping[str, Any]) -> bytes:
        self.write(data := bytearray(HEADER), fields)
        return bytes(data)

    def decode(self, data: bytes) -> Fields:
        """Raises `ValueError` if it is not such a message."""
        if data[:2] != HEADER[:2]:
            raise ValueError("it is not little-endian CDR")
        try:
            return self.read(data, len(HEADER))[0]
        except struct.error:
            raise ValueError("it is cut short") from None

    def write(self, data: bytearray, value: Mapping[str, Any]) -> None:
        for name, part in self._parts:
            part.write(data, value.get(name, part.zero))

    def read(self, data: bytes, at: int) -> tuple[Fields, int]:
        fields = {}
        for name, part in self._parts:
            fields[name], at = part.read(data, at)
        return fields, at


def _part(kind: str, conversions: Mapping[str, Conversion]) -> Part:
    if "/" not in kind:
        return Text() if kind == "string" else _numbers(_CODES[kind])
    first, *rest = kinds = [inner + listed for inner, listed, *_ in _fields(kind)]
    uniform = first in _CODES and set(rest) == {first}
    part = _numbers(_CODES[first], len(kinds)) if uniform else Record(kind, conversions)
    return _converted(part, conversions.get(kind))


def _list(kind: str, size: str, bound: str, conversions: Mapping[str, Conversion]) -> Part:
    if size:
        return _numbers(_CODES[kind], int(size))
    if kind in ("uint8", "int8"):
        return Bytes()
    return List(_CODES.get(kind) or _part(kind, conversions), int(bound or 0))


def _converted(part: Part, conversion: Conversion | None) -> Part:
    return Converted(part, conversion) if conversion else part


@lru_cache
def _fields(kind: str) -> list[tuple[str, ...]]:
    """Of a type such as `sensor_msgs/Image`."""
    package, name = kind.split("/")
    text = (share(package) / f"msg/{name}.msg").read_text("utf-8")
    return [
        (f"{package}/{inner}" if inner[0].isupper() else inner, *rest)
        for inner, *rest in _FIELD.findall(text)
    ]
