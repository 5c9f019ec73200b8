"""Any rosbag, message by message. Of a damaged one it gives what can be read, and says what not."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from mcap import records
from mcap.reader import SeekingReader
from mcap.stream_reader import StreamReader, breakup_chunk
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.msg import normalize_msgtype

from vln_core.errors import InputError

LARGEST_CHUNK = 2**30


class Entry(NamedTuple):
    topic: str
    kind: str
    time: int  # nanoseconds
    data: bytes


class Bag:
    def __init__(self, path: Path) -> None:
        """A rosbag2 folder, or an .mcap, .db3 or ROS 1 .bag file."""
        if not path.exists():
            raise InputError(f"there is no bag at {path}")
        self.path, self.files = (
            path,
            sorted(path.glob("*.mcap"), key=_number) if path.is_dir() else [path],
        )
        if path.is_dir() and not self.files:
            inside = sorted(each.parent for each in path.glob("*/metadata.yaml"))
            if (
                len(inside) == 1 and not (path / "metadata.yaml").exists()
            ):  # such as a demo's folder
                self.path, self.files = inside[0], sorted(inside[0].glob("*.mcap"), key=_number)
            elif not (path / "metadata.yaml").exists():
                found = f"; it holds {', '.join(each.name for each in inside[:9])}" * bool(inside)
                raise InputError(f"{path} is not a bag{found}")
        self.damage: list[str] = []
        self.finished = True  # its recorder closed it
        self._types, self._ros1 = get_typestore(Stores.EMPTY), set[str]()

    def __iter__(self) -> Iterator[Entry]:
        self.damage, empty = [], True
        is_mcap = self.files and self.files[0].suffix == ".mcap"
        for entry in self._mcap() if is_mcap else self._any():
            empty = False
            yield entry
        if empty:
            raise InputError(
                f"nothing can be read from {self.path}" + "".join(f": {d}" for d in self.damage[:1])
            )

    def firsts(self, most: int | None = None) -> dict[str, Entry]:
        """Each topic's first message, within that many messages."""
        found: dict[str, Entry] = {}
        for entry in islice(self, most):
            found.setdefault(entry.topic, entry)
        return found

    def decode(self, entry: Entry) -> Any:
        """Its arrays are writable, as they are from rclpy."""
        data: Any = bytearray(entry.data)
        try:
            types = (
                self._types if entry.kind in self._types.fielddefs else get_typestore(Stores.LATEST)
            )
            read = types.deserialize_ros1 if entry.kind in self._ros1 else types.deserialize_cdr
            return read(data, entry.kind)
        except Exception as error:  # bad bytes can make the decoder raise nearly anything
            raise InputError(
                f"a message on {entry.topic} is no {entry.kind} ({error!r:.80})"
            ) from None

    def _any(self) -> Iterator[Entry]:
        try:
            with AnyReader([self.path], default_typestore=get_typestore(Stores.LATEST)) as reader:
                self._types = reader.typestore
                self._ros1 = set() if reader.is2 else {each.msgtype for each in reader.connections}
                for connection, time, data in reader.messages():
                    yield Entry(connection.topic, connection.msgtype, time, data)
        except Exception as error:
            self.damage.append(f"reading stopped ({error!s:.200})")

    def _mcap(self) -> Iterator[Entry]:
        for file in self.files:
            self._schemas: dict[int, Any] = {}
            self._channels: dict[int, tuple[str, str]] = {}
            with file.open("rb") as stream:
                with suppress(Exception):  # the index repeats these, in case their chunk is lost
                    summary = SeekingReader(stream, record_size_limit=LARGEST_CHUNK).get_summary()
                    for record in (
                        [*summary.schemas.values(), *summary.channels.values()] if summary else []
                    ):
                        self._learn(record)
                stream.seek(0)
                orphans = 0
                for record in self._records(stream, file):
                    if not isinstance(record, records.Message):
                        self._learn(record)
                    elif found := self._channels.get(record.channel_id):
                        yield Entry(*found, record.log_time, record.data)
                    else:
                        orphans += 1
                if orphans:
                    self.damage.append(f"{orphans} messages in {file.name} have lost their topic")

    def _records(self, stream: IO[bytes], file: Path) -> Iterator[Any]:
        size, whole = file.stat().st_size, 0
        try:
            for record in StreamReader(
                stream, emit_chunks=True, record_size_limit=min(size, LARGEST_CHUNK)
            ).records:
                start, whole = whole, stream.tell()
                yield from (
                    self._unpack(record, file, start)
                    if isinstance(record, records.Chunk)
                    else [record]
                )
        except Exception:
            self.damage.append(
                f"{file.name} is cut short or corrupt after byte {whole:,} of {size:,}"
            )

    def _unpack(self, chunk: records.Chunk, file: Path, start: int) -> list[Any]:
        with suppress(Exception):
            if chunk.uncompressed_size <= LARGEST_CHUNK:
                return breakup_chunk(chunk, validate_crc=True)
        seconds = (chunk.message_end_time - chunk.message_start_time) / 1e9
        self.damage.append(f"{seconds:.1f} s of {file.name}, from byte {start:,}, are corrupt")
        return []

    def _learn(self, record: Any) -> None:
        if isinstance(record, records.Schema) and record.id not in self._schemas:
            kind = self._schemas[record.id] = normalize_msgtype(record.name)
            if record.encoding == "ros1msg":
                self._ros1.add(kind)
            with suppress(Exception):  # a type that is not needed must not stop the rest
                self._types.register(get_types_from_msg(record.data.decode(), kind))
        elif isinstance(record, records.Channel) and record.schema_id in self._schemas:
            self._channels[record.id] = record.topic, self._schemas[record.schema_id]
        elif isinstance(record, records.Footer):
            self.finished = bool(record.summary_start)


def _number(file: Path) -> list[int]:
    """Parts are numbered with no leading zeros."""
    return list(map(int, re.findall(r"\d+", file.stem)))
