"""A msgpack-rpc client in which every call has a deadline."""

import socket
import time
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
        self._calls += 1
        deadline = time.monotonic() + self._timeout
        try:
            self._socket.settimeout(self._timeout)
            self._socket.sendall(msgpack.packb([REQUEST, self._calls, method, arguments]))
            if not wait:
                self._posted[self._calls] = method
                return None
            return self._reply(method, deadline)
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

    def _reply(self, method: str, deadline: float) -> Any:
        began = time.perf_counter()
        while True:
            for kind, number, error, result in self._replies:
                awaited = (kind, number) == (REPLY, self._calls)
                # Any other reply is to a call that we did not wait for, or gave up on.
                answered = method if awaited else self._posted.pop(number, None)
                if answered and error is not None:
                    raise VehicleError(f"{self.peer} refused {answered}: {error}")
                if awaited:
                    self.decoding = time.perf_counter() - began
                    return result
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
