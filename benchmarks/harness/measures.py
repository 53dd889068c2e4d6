"""The ways to get one figure from a running server."""

import re
import resource
import select
import subprocess
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPResponse
from typing import ClassVar, Protocol

from .processes import HOST, BenchmarkError, Running

KB = 1000
MB = 1000 * KB
HELLO = b"Hello, world!"
WARM_UP_SECONDS = 1

# Each client adds Host, which makes twelve.
BROWSER_HEADERS = {
    "Connection": "keep-alive",
    "User-Agent": "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "en-US,en;q=0.5",
    "Accept-Encoding": "gzip, deflate, br, zstd",
    "Referer": "https://www.example.org/catalogue/",
    "Cookie": "session=4f1c9a7be2d04c58a6b3e19d7c205f86; theme=dark",
    "Upgrade-Insecure-Requests": "1",
    "Sec-Fetch-Dest": "document",
    "Sec-Fetch-Mode": "navigate",
    "Sec-Fetch-Site": "same-origin",
}


class Measure(Protocol):
    unit: ClassVar[str]
    decimals: ClassVar[int]

    def take(self, server: Running, seconds: int) -> float: ...


def connect(server: Running) -> closing[HTTPConnection]:
    return closing(HTTPConnection(HOST, server.port, timeout=60))


def get(client: HTTPConnection, path: str = "/") -> HTTPResponse:
    client.request("GET", path, headers=BROWSER_HEADERS)
    return client.getresponse()


def expect(response: HTTPResponse, body: bytes) -> None:
    received = response.read()
    if (response.status, received) != (200, body):
        raise BenchmarkError(f"expected 200 {body!r}, got {response.status} {received[:80]!r}")


@dataclass(frozen=True)
class Throughput:
    """Requests a second from wrk, once the body has been checked and the server is warm."""

    unit: ClassVar[str] = "requests/s"
    decimals: ClassVar[int] = 0

    body: bytes = HELLO
    path: str = "/"
    connections: int = 64

    def take(self, server: Running, seconds: int) -> float:
        with connect(server) as client:
            expect(get(client, self.path), self.body)
        self.wrk(server, WARM_UP_SECONDS)
        return self.wrk(server, seconds)

    def wrk(self, server: Running, seconds: int) -> float:
        command = ["wrk", "--threads=1", f"--connections={self.connections}", f"-d{seconds}s"]
        command += [f"--header={name}: {value}" for name, value in BROWSER_HEADERS.items()]
        command += [f"http://{HOST}:{server.port}{self.path}"]
        done = subprocess.run(command, capture_output=True, text=True)
        if failures := re.findall(r"Socket errors.*|Non-2xx.*", done.stdout):
            raise BenchmarkError("; ".join(failures))
        rate = re.search(r"Requests/sec:\s*(\S+)", done.stdout)
        if not rate or not float(rate[1]):
            raise BenchmarkError(f"wrk completed no request. {done.stderr}".strip())
        return float(rate[1])


@dataclass(frozen=True)
class IdleMemory:
    """Resident memory for each connection that has made one request and stays open."""

    unit: ClassVar[str] = "KB each"
    decimals: ClassVar[int] = 2

    connections: int

    def take(self, server: Running, seconds: int) -> float:
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        # A longer warm-up would leave freed memory for the connections to hide in.
        with connect(server) as client:
            expect(get(client), HELLO)
        before = server.memory("VmRSS")
        with ExitStack() as stack:
            closed = select.poll()
            for _ in range(self.connections):
                client = stack.enter_context(connect(server))
                expect(get(client), HELLO)
                if client.sock is None:
                    raise BenchmarkError("a connection was not kept alive")
                closed.register(client.sock, select.POLLIN)
            time.sleep(1)
            growth = server.memory("VmRSS") - before
            if lost := closed.poll(0):
                raise BenchmarkError(f"{len(lost)} idle connections were closed")
        return growth / self.connections / KB


@dataclass(frozen=True)
class TransferMemory:
    """How far resident memory peaks above its start during an upload, then a download."""

    unit: ClassVar[str] = "MB of growth"
    decimals: ClassVar[int] = 1

    megabytes: int

    def take(self, server: Running, seconds: int) -> float:
        size = self.megabytes * MB
        block = b"x" * MB
        with connect(server) as client:
            expect(get(client, "/?1"), b"x")
            server.reset_peak_memory()
            before = server.memory("VmRSS")

            headers = {**BROWSER_HEADERS, "Content-Length": str(size)}
            client.request("POST", "/", [block] * self.megabytes, headers)
            expect(client.getresponse(), str(size).encode())

            response = get(client, f"/?{size}")
            time.sleep(1)  # A server without backpressure runs ahead of a client that stalls.
            intact = all(response.read(MB) == block for _ in range(self.megabytes))
            if not intact:
                raise BenchmarkError("the download was cut short or changed")
            expect(response, b"")
            return (server.memory("VmHWM") - before) / MB
