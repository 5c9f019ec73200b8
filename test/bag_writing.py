"""Bags as other programs write them."""

import io
from pathlib import Path

import numpy as np
from PIL import Image
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from vln_ros.bags.reader import Bag


class Writing:
    def __init__(self, form="mcap"):
        self.ros1 = form == "ros1"
        self.store = get_typestore(Stores.ROS1_NOETIC if self.ros1 else Stores.ROS2_HUMBLE)
        plugin = rosbag2.StoragePlugin.MCAP if form == "mcap" else rosbag2.StoragePlugin.SQLITE3
        self.path = Path("theirs.bag" if self.ros1 else "theirs")
        self.writer = (
            rosbag1.Writer(self.path)
            if self.ros1
            else rosbag2.Writer(self.path, version=8, storage_plugin=plugin)
        )
        self.writer.open()
        self.connections = {}

    def make(self, kind, *fields):
        return self.store.types[kind.replace("/", "/msg/")](*fields)

    def write(self, topic, seconds, kind, *fields):
        header = self.make(
            "std_msgs/Header", *[0] * self.ros1, self.make("builtin_interfaces/Time", 0, 0), ""
        )
        message = self.make(kind, header, *fields)
        name = message.__msgtype__
        if topic not in self.connections:
            self.connections[topic] = self.writer.add_connection(topic, name, typestore=self.store)
        data = (self.store.serialize_ros1 if self.ros1 else self.store.serialize_cdr)(message, name)
        self.writer.write(self.connections[topic], int(1e18 + seconds * 1e9), data)

    def image(self, topic, seconds, pixels, encoding, padding=0):
        if encoding in ("png", "jpeg"):
            Image.fromarray(pixels).save(file := io.BytesIO(), encoding, quality=98)
            data = np.frombuffer(file.getvalue(), np.uint8)
            return self.write(
                topic,
                seconds,
                "sensor_msgs/CompressedImage",
                f"bgr8; {encoding} compressed bgr8",
                data,
            )
        rows = np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8)
        rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=255)
        return self.write(
            topic,
            seconds,
            "sensor_msgs/Image",
            *pixels.shape[:2],
            encoding,
            0,
            rows.shape[1],
            rows.ravel(),
        )

    def close(self):
        self.writer.close()
        return Bag(self.path)
