"""A rosbag2 MCAP that is whole after every flush, so that a kill or a power cut loses a second."""

import io
import os
from collections import Counter
from pathlib import Path
from typing import Any

from mcap.data_stream import RecordBuilder
from mcap.records import DataEnd, Footer
from mcap.writer import MCAP0_MAGIC, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore
from ruamel.yaml import YAML

from vln_core.files import write_text
from vln_core.resources import share

METADATA = "metadata.yaml"


def our_types() -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY)
    for file in sorted((share("vln_msgs") / "msg").glob("*.msg")):
        store.register(get_types_from_msg(file.read_text(), f"vln_msgs/msg/{file.stem}"))
    return store


class BagWriter:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.folder, self._types = folder, our_types()
        self._file = (folder / f"{folder.name}_0.mcap").open("xb")
        self._mcap = Writer(self._file, chunk_size=4 * 2**20)
        self._mcap.start("ros2", "aerial-vln")
        self._ended = self._file.tell()
        self._schemas: dict[str, tuple[int, str]] = {}
        self._channels: dict[str, tuple[int, dict[str, str]]] = {}
        self._counts, self._first, self._last = Counter[str](), 0, 0

    def write(self, topic: str, kind: str, time: int, data: bytes) -> None:
        if kind not in self._schemas:
            definition, _ = self._types.generate_msgdef(kind, ros_version=2)
            schema = self._mcap.register_schema(kind, "ros2msg", definition.encode())
            self._schemas[kind] = schema, self._types.hash_rihs01(kind)
        if topic not in self._channels:
            schema, digest = self._schemas[kind]
            facts = {"offered_qos_profiles": "", "topic_type_hash": digest}
            self._channels[topic] = self._mcap.register_channel(topic, "cdr", schema, facts), {
                "name": topic, "type": kind, "serialization_format": "cdr",
                "offered_qos_profiles": "", "type_description_hash": digest,
            }  # fmt: skip
        self._counts[topic] += 1
        self._first, self._last = self._first or time, time
        self._mcap.add_message(self._channels[topic][0], time, data, time, self._counts[topic])
        if self._file.tell() != self._ended:  # a full chunk has replaced the end
            self._end()

    def flush(self) -> None:
        self._mcap.flush()
        self._end()
        os.fsync(self._file.fileno())
        write_text(self.folder / METADATA, _as_yaml({"rosbag2_bagfile_information": self._facts()}))

    def close(self) -> None:
        with self._file:
            self.flush()
            self._mcap.add_metadata("rosbag2", {"serialized_metadata": _as_yaml(self._facts())})
            self._mcap.finish()
            self._file.flush()
            os.fsync(self._file.fileno())

    def _end(self) -> None:
        """End the file as one with no index, and step back so that more can replace that end."""
        self._ended, end = self._file.tell(), RecordBuilder()
        for record in DataEnd(0), Footer(0, 0, 0):
            record.write(end)
        self._file.write(end.end() + MCAP0_MAGIC)
        self._file.flush()
        self._file.seek(self._ended)

    def _facts(self) -> dict[str, Any]:
        def span() -> dict[str, Any]:
            return {
                "starting_time": {"nanoseconds_since_epoch": self._first},
                "duration": {"nanoseconds": self._last - self._first},
                "message_count": self._counts.total(),
            }

        name = Path(self._file.name).name
        return {
            "version": 8,  # from 9 on, QoS is no longer the text that Humble expects
            "storage_identifier": "mcap",
            **span(),
            "topics_with_message_count": [
                {"topic_metadata": facts, "message_count": self._counts[topic]}
                for topic, (_, facts) in self._channels.items()
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [name],
            "files": [{"path": name, **span()}],
            "custom_data": {"recorder": "aerial-vln"},
            "ros_distro": os.environ.get("ROS_DISTRO", "jazzy"),
        }


def _as_yaml(values: dict[str, Any]) -> str:
    yaml, text = YAML(typ="safe"), io.StringIO()
    yaml.default_flow_style = False
    yaml.dump(values, text)
    return text.getvalue()
