"""ROS 2's wire format, from and to plain values, as the installed .msg files lay it out.

In a node that has just woken every call is slow, so each type gets a writer and a reader of its
own, as Python source in which neighbouring numbers share one `struct` call.
Here a message is a dict, or a tuple if it is only numbers of one type, as a point is.
"""

import re
import struct
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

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


class Record:
    def __init__(self, kind: str, conversions: Mapping[str, Conversion]) -> None:
        """A conversion is for every field of a type, or for the one named `TYPE.FIELD`."""
        source = _Source(conversions)
        self._write, self._read = source.functions(source.record(kind, "given"))

    def encode(self, fields: Mapping[str, Any]) -> bytes:
        """A field that is left out is zero or empty. Bytes may be any contiguous buffer."""
        self._write(data := bytearray(HEADER), fields)
        return bytes(data)

    def decode(self, data: bytes) -> Fields:
        """Raises `ValueError` if it is not such a message. Its byte arrays are writable."""
        if data[:2] != HEADER[:2]:
            raise ValueError("it is not little-endian CDR")
        try:
            fields: Fields = self._read(data, len(HEADER))[0]
        except struct.error:
            raise ValueError("it is cut short") from None
        return fields


class _Source:
    """Each method is given the expression to write, and returns the one that has been read."""

    def __init__(self, conversions: Mapping[str, Conversion]) -> None:
        self._conversions = conversions
        self._scope: dict[str, Any] = {"numbers": _numbers}
        self._writing = ["def write(data, given):"]
        self._reading = ["def read(data, at):"]
        self._run: list[tuple[str, str, str]] = []  # numbers that wait: codes, written, read

    def functions(self, result: str) -> tuple[Any, Any]:
        self._pack()
        for lines in self._writing, [*self._reading, f"return {result}, at"]:
            exec("\n    ".join(lines), self._scope)
        return self._scope["write"], self._scope["read"]

    def record(self, kind: str, given: str) -> str:
        read = [
            f"{name!r}: {self.field(f'{given}.get({name!r})', f'{kind}.{name}', *form)}"
            for *form, name in _fields(kind)
        ]
        return "{" + ", ".join(read) + "}"

    def field(
        self, given: str, path: str, kind: str, listed: str = "", size: str = "", bound: str = ""
    ) -> str:
        conversion = self._conversions.get(path) or self._conversions.get(kind + listed)
        # Without one, the calls are only brackets.
        to_plain, from_plain = map(self._name, conversion) if conversion else ("", "")

        def value(zero: object) -> str:
            name = self._name()
            self._writing += [
                f"{name} = {given}",
                f"{name} = {zero!r} if {name} is None else {to_plain}({name})",
            ]
            return name

        if size:
            read = self._tuple(value((0,) * int(size)), _CODES[kind] * int(size))
        elif listed and kind in ("uint8", "int8"):
            read = self._bytes(value(b""))
        elif listed:
            read = self._list(value(()), kind, int(bound or 0))
        elif kind == "string":
            read = self._text(value(""))
        elif kind in _CODES:
            read = self._number(value(0), _CODES[kind])
        elif codes := _uniform(kind):
            read = self._tuple(value((0,) * len(codes)), codes)
        else:
            read = self.record(kind, value({}))
        return f"{from_plain}({read})"

    def _number(self, given: str, code: str) -> str:
        self._run.append((code, given, name := self._name()))
        return name

    def _tuple(self, given: str, codes: str) -> str:
        self._run.append((codes, f"*{given}", names := ", ".join(self._name() for _ in codes)))
        return f"({names},)"

    def _count(self, given: str) -> str:
        count = self._number(given, "I")
        self._pack()
        self._reading.append(f"if {count} > len(data) - at: raise ValueError('it is cut short')")
        return count

    def _text(self, given: str) -> str:
        self._writing.append(rf"{given} = {given}.encode() + b'\0'")
        count = self._count(f"len({given})")
        self._writing.append(f"data += {given}")
        self._reading.append(f"{given} = data[at : at + {count} - 1].decode(); at += {count}")
        return given

    def _bytes(self, given: str) -> str:
        self._writing.append(f"{given} = memoryview({given})")
        count = self._count(f"{given}.nbytes")
        self._writing.append(f"data += {given}")
        self._reading.append(f"{given} = bytearray(memoryview(data)[at : (at := at + {count})])")
        return given

    def _list(self, given: str, kind: str, bound: int) -> str:
        if bound:
            refusal = f"ValueError(f'a list of {{len({given})}} may hold only {bound}')"
            self._writing.append(f"if len({given}) > {bound}: raise {refusal}")
        count = self._count(f"len({given})")
        if code := _CODES.get(kind):
            self._writing.append(f"run = numbers({code!r}, len({given}), len(data) % 8)")
            self._writing.append(f"data += run.pack(*{given})")
            self._reading.append(f"run = numbers({code!r}, {count}, at % 8)")
            self._reading.append(f"{given} = list(run.unpack_from(data, at)); at += run.size")
            return given
        item = _Source(self._conversions)
        write, read = map(self._name, item.functions(item.field("given", "", kind)))
        self._writing.append(f"for item in {given}: {write}(data, item)")
        self._reading.append(f"{given} = [None] * {count}")
        self._reading.append(f"for n in range({count}): {given}[n], at = {read}(data, at)")
        return given

    def _pack(self) -> None:
        """Write and read the numbers that wait. Their padding depends on where they begin."""
        if self._run:
            codes, given, names = zip(*self._run, strict=True)
            runs = self._name([_padded("".join(codes), at) for at in range(8)])
            self._writing.append(f"data += {runs}[len(data) % 8].pack({', '.join(given)})")
            self._reading.append(f"run = {runs}[at % 8]")
            self._reading.append(f"{', '.join(names)}, = run.unpack_from(data, at); at += run.size")
            self._run.clear()

    def _name(self, constant: object = None) -> str:
        """A new one, for a constant or else for a variable."""
        self._scope[name := f"v{len(self._scope)}"] = constant
        return name


@lru_cache(maxsize=256)
def _numbers(code: str, count: int, at: int) -> struct.Struct:
    padding = (len(HEADER) - at) % struct.calcsize(code) if count else 0
    return struct.Struct(f"<{padding}x{count}{code}")


def _padded(codes: str, at: int) -> struct.Struct:
    layout = "<"
    for code in codes:
        layout += _numbers(code, 1, (at + struct.calcsize(layout)) % 8).format[1:]
    return struct.Struct(layout)


def _uniform(kind: str) -> str:
    """The codes of a type that is only numbers of one kind."""
    first, *rest = [inner + listed for inner, listed, *_ in _fields(kind)]
    return _CODES.get(first, "") * (1 + len(rest)) if set(rest) == {first} else ""


@lru_cache
def _fields(kind: str) -> list[tuple[str, ...]]:
    """Of a type such as `sensor_msgs/Image`."""
    package, name = kind.split("/")
    text = (share(package) / f"msg/{name}.msg").read_text("utf-8")
    return [
        (f"{package}/{inner}" if inner[0].isupper() else inner, *rest)
        for inner, *rest in _FIELD.findall(text)
    ]
