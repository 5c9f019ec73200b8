"""A msgpack-rpc server with a thread per client. Calls run one at a time."""

import socket
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import msgpack

from vln_vehicle.airsim.rpc import REPLY

LARGEST_REQUEST = 2**20
Calls = Mapping[str, tuple[int, Callable[..., Any]]]


class Deferred:
    """An answer that comes later, as AirSim's do when a motion ends."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._completed, self._over = seconds, True, threading.Event()

    def cancel(self) -> None:
        self._completed = False
        self._over.set()

    def result(self) -> bool:
        self._over.wait(self._seconds)
        return self._completed


class Server:
    """Serves from the moment it is made until it is closed."""

    def __init__(self, listener: socket.socket, calls: Calls) -> None:
        self.port: int = listener.getsockname()[1]
        self._listener, self._calls = listener, calls
        self._clients: set[socket.socket] = set()
        self._turn = threading.Lock()
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        for connection in (self._listener, *self._clients):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)  # unlike closing, this wakes its thread
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._clients.add(client)
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        requests, writing = msgpack.Unpacker(max_buffer_size=LARGEST_REQUEST), threading.Lock()
        packer = msgpack.Packer(autoreset=False)  # its buffer is sent as it is, and used again

        def reply(number: int, error: str | None, result: Any) -> None:
            result = result.result() if isinstance(result, Deferred) else result
            with writing, suppress(OSError):
                packer.reset()
                packer.pack([REPLY, number, error, result])
                with packer.getbuffer() as packed:
                    client.sendall(packed)

        # A client that does not speak the protocol loses its connection, and nobody else notices.
        with client, suppress(OSError, ValueError, TypeError, msgpack.UnpackException):
            while data := client.recv(2**16):
                requests.feed(data)
                for _, number, method, arguments in requests:
                    answer = number, *self._answer(method, arguments)
                    if isinstance(answer[2], Deferred):
                        threading.Thread(target=reply, args=answer, daemon=True).start()
                    else:
                        reply(*answer)
        self._clients.discard(client)

    def _answer(self, method: str, arguments: list[Any]) -> tuple[str | None, Any]:
        if method not in self._calls:
            return f"the embedded simulator has no call '{method}'", None
        count, answer = self._calls[method]
        if len(arguments) != count:
            return f"'{method}' takes {count} arguments, not {len(arguments)}", None
        try:
            with self._turn:
                return None, answer(*arguments)
        except ValueError as error:
            return str(error), None
        except (LookupError, TypeError, OverflowError):
            return f"the arguments of '{method}' are malformed", None
