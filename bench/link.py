"""A slow link to a test server: a proxy on the loopback address that delays and counts bytes.

    with slow_link(server.socket) as link:
        settings = database.settings(host=link.host, port=link.port)
        ...
    print(link.total_bytes)

It adds latency only. Bandwidth is not limited, which is why the bytes are counted.
"""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from socketserver import BaseRequestHandler, ThreadingTCPServer


@dataclass
class Link:
    host: str
    port: int
    sent: list[int] = field(default_factory=list)
    """The size of each piece that went to the server."""
    received: list[int] = field(default_factory=list)

    @property
    def total_bytes(self) -> int:
        return sum(self.sent) + sum(self.received)


@contextmanager
def slow_link(server_socket: Path, round_trip: float = 0.040) -> Iterator[Link]:
    """Forwards to a Unix socket. Making a connection costs a round trip too, as over TCP."""

    class Connection(BaseRequestHandler):
        def handle(self) -> None:
            time.sleep(round_trip)
            self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with socket.socket(socket.AF_UNIX) as server:
                server.connect(str(server_socket))
                answers = _start(_carry, server, self.request, round_trip / 2, link.received)
                _carry(self.request, server, round_trip / 2, link.sent)
                answers.join()

    with ThreadingTCPServer(("127.0.0.1", 0), Connection) as proxy:
        proxy.daemon_threads = True
        link = Link(*proxy.socket.getsockname())
        _start(proxy.serve_forever, 0.01)
        try:
            yield link
        finally:
            proxy.shutdown()


def _carry(source: socket.socket, sink: socket.socket, delay: float, sizes: list[int]) -> None:
    """Pieces are under way together, so a long answer is late only once."""
    under_way: SimpleQueue[tuple[float, bytes]] = SimpleQueue()
    delivery = _start(_deliver, under_way, sink)
    with suppress(OSError):
        while piece := source.recv(1 << 16):
            sizes.append(len(piece))
            under_way.put((time.monotonic() + delay, piece))
    under_way.put((0, b""))
    delivery.join()


def _deliver(under_way: SimpleQueue[tuple[float, bytes]], sink: socket.socket) -> None:
    with suppress(OSError):
        for due, piece in iter(under_way.get, (0, b"")):
            time.sleep(max(0, due - time.monotonic()))
            sink.sendall(piece)
        sink.shutdown(socket.SHUT_WR)


def _start(work, *arguments) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread
