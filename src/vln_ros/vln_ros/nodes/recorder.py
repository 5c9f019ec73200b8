"""The recorder: this computer's nodes' journals become a bag, and standard topics for viewers."""

import heapq
import itertools
import queue
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgpack
from diagnostic_msgs.msg import DiagnosticStatus

from vln_core.processes import return_freed_memory
from vln_ros.bags.recording import Recording
from vln_ros.classes import interface
from vln_ros.convert import decode
from vln_ros.journal import BACKLOG, LAST_WORD, address
from vln_ros.names import meaning
from vln_ros.node import GraphNode, manifest, run
from vln_ros.settings import RecorderSettings
from vln_ros.views import SHOWN, Views

SORTING = 0.12  # seconds that a step is kept back, so that other nodes' earlier ones come first
FLUSH_PERIOD = 0.8


class Recorder:
    def __init__(self, node: GraphNode) -> None:
        self._node, self._settings = node, node.settings(RecorderSettings)
        self._epoch = time.time_ns() - time.monotonic_ns()
        self._batches, self._over = queue.Queue[tuple[float, list[Any]]](64), threading.Event()
        self._listener = socket.create_server(address(self._settings.name), family=socket.AF_UNIX)
        self._readers: list[threading.Thread] = []
        self._views = Views(self._settings)
        self._publishers = {  # made now, or viewers would find each only after its first messages
            topic: node.ros.create_publisher(interface(kind), topic.lstrip("/"), 10)
            for topic, kind in self._views.topics().items()
        }

    def serve(self) -> None:
        """Writing is another thread's, so that a slow disk delays no diagnostics."""
        writer = threading.Thread(target=self._write)
        try:
            writer.start()
            threading.Thread(target=self._accept, daemon=True).start()
            self._node.spin(until=lambda: not writer.is_alive())
        finally:
            deadline = time.monotonic() + LAST_WORD + 1
            for reader in self._readers:  # the other nodes are still braking
                reader.join(max(0, deadline - time.monotonic()))
            self._over.set()
            writer.join()

    def _accept(self) -> None:
        while True:
            reader = threading.Thread(
                target=self._read, args=self._listener.accept()[:1], daemon=True
            )
            reader.start()
            self._readers.append(reader)

    def _read(self, line: socket.socket) -> None:
        records = msgpack.Unpacker(max_buffer_size=BACKLOG)
        with line:
            while data := line.recv(2**20):
                records.feed(data)
                self._batches.put((time.monotonic(), list(records)))

    def _write(self) -> None:
        self._recording, bag = Recording(None), self._settings.bag
        waiting: list[tuple[float, int, list[Any]]] = []
        order, flushed = itertools.count(), 0.0
        if bag:
            self._guarded(self._open)
        while not (last := self._over.is_set() and self._batches.empty()) or waiting:
            try:  # by arrival and not by the clock, or falling behind would undo the sorting
                arrived, records = self._batches.get(timeout=0.05)
            except queue.Empty:
                arrived, records = time.monotonic(), []
            for when, *record in records:
                heapq.heappush(waiting, (when, next(order), record))
            while waiting and (last or waiting[0][0] < arrived - SORTING):
                when, _, record = heapq.heappop(waiting)
                self._guarded(self._add, self._epoch + int(when * 1e9), record)
            if time.monotonic() - flushed > FLUSH_PERIOD:
                flushed = time.monotonic()
                self._guarded(self._recording.flush)
                return_freed_memory()  # the bag's index would pin the chunks' buffers in the heap
        self._guarded(self._recording.close)

    def _open(self) -> None:
        self._recording = Recording(Path(self._settings.bag))
        launch = manifest(
            "", mark=self._node.graph, settings=self._settings.model_dump(exclude={"name", "bag"})
        )
        self._recording.write(time.time_ns() - 10**9, launch)
        self._node.log(f"recording to {self._settings.bag}")

    def _guarded(self, work: Any, *arguments: Any) -> None:
        try:
            work(*arguments)
        except OSError as error:
            text = f"recording has stopped, and the flight goes on: {error.strerror or error}"
            self._node.ros.get_logger().warning(text)
            self._node.health.report(DiagnosticStatus.WARN, text)
            with suppress(OSError):
                self._recording.close()

    def _add(self, when: int, record: list[Any]) -> None:
        for topic, _, data in self._recording.add(when, *record):
            if (found := meaning(topic)) and found[0] in SHOWN:
                kind, drone = found
                with suppress(ValueError):  # a NaN cannot be shown, but it has been recorded
                    for view in self._views.show(when, drone, decode(kind, data)):
                        self._publishers[view[0]].publish(view[2])
                        self._recording.write(when, view)


def main() -> None:
    run("recorder", lambda node: Recorder(node).serve())


if __name__ == "__main__":
    main()
