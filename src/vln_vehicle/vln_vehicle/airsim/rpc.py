"""A msgpack-rpc client in which every call has a deadline."""

import socket
import time
from collections.abc import Callable
from typing import Any

import msgpack

from vln_core.errors import VehicleError

REQUEST, REPLY = 0, 1
LARGEST_REPLY = 256 * 2**20


class Connection:
    def __init__(self, host: str, port: int, timeout: float, patience: float = 0) -> None:
        """Keep trying for `patience` seconds while nothing listens there yet."""
        self.peer, self._timeout = f"{host}:{port}", timeout
        self._replies = msgpack.Unpacker(max_buffer_size=LARGEST_REPLY)
        self._buffer = memoryview(bytearray(2**20))
        self._calls = 0
        self.decoding = 0.0  # seconds that the last call spent on its reply, apart from waiting
        self.meanwhile: Callable[[], object] = bool  # work to do while the simulator does its own
        self._posted: dict[int, str] = {}
        deadline = time.monotonic() + patience
        while True:
            try:
                self._socket = socket.create_connection((host, port), timeout)
                break
            except (OSError, UnicodeError) as error:
                if time.monotonic() >= deadline:
                    raise VehicleError(
                        f"cannot reach a simulator at {self.peer} ({_reason(error)}); "
                        "start AirSim or `vln sim`, and check host and port"
                    ) from None
                time.sleep(0.05)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def call(self, method: str, *arguments: Any, wait: bool = True) -> Any:
        """Without `wait`, a refusal is raised by a later call."""
        replies = self.together((method, *arguments), wait=wait)
        return replies[0] if wait else None

    def together(self, *calls: tuple[Any, ...], wait: bool = True) -> list[Any]:
        """Each is a method and its arguments. They share a round trip, and run in any order."""
        first, method, requests = self._calls + 1, calls[0][0], []
        for name, *arguments in calls:
            self._calls += 1
            self._posted[self._calls] = name
            requests.append(msgpack.packb([REQUEST, self._calls, name, arguments]))
        numbers, deadline = range(first, self._calls + 1), time.monotonic() + self._timeout
        try:
            self._socket.settimeout(self._timeout)
            self._socket.sendall(b"".join(requests))
            self.meanwhile()
            return self._replies_to(numbers, deadline) if wait else []
        except TimeoutError:
            raise VehicleError(
                f"{self.peer} did not answer {method} within {self._timeout:g} s"
            ) from None
        except OSError as error:
            raise VehicleError(f"lost {self.peer} during {method} ({_reason(error)})") from None
        except (ValueError, TypeError, msgpack.UnpackException):
            raise VehicleError(f"{self.peer} answered {method} in another protocol") from None

    def close(self) -> None:
        self._socket.close()

    def _replies_to(self, numbers: range, deadline: float) -> list[Any]:
        began, results = time.perf_counter(), {}
        awaited = {number: self._posted.pop(number) for number in numbers}
        while True:
            for kind, number, error, result in self._replies:
                ours = kind == REPLY and number in awaited
                # Any other reply is to a call that we did not wait for, or gave up on.
                answered = awaited[number] if ours else self._posted.pop(number, None)
                if answered and error is not None:
                    raise VehicleError(f"{self.peer} refused {answered}: {error}")
                if ours:
                    results[number] = result
                if len(results) == len(numbers):
                    self.decoding = time.perf_counter() - began
                    return [results[number] for number in numbers]
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            self._socket.settimeout(left)
            waiting = time.perf_counter()
            if not (count := self._socket.recv_into(self._buffer)):
                raise ConnectionResetError("it closed the connection")
            began += time.perf_counter() - waiting
            self._replies.feed(self._buffer[:count])


def _reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
