"""The ways to get figures from a running server."""

import re
import select
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPResponse
from statistics import median
from typing import ClassVar, Protocol

from .install import PROGRAMS
from .processes import HOST, BenchmarkError, Running

KB = 1000
MB = 1000 * KB
HELLO = b"Hello, world!"
HELLO_JSON = b'{"message":"Hello, world!"}\n'
MILLISECONDS_IN = {"us": 0.001, "ms": 1, "s": 1000}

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


@dataclass(frozen=True)
class Quantity:
    unit: str
    decimals: int
    more_is_better: bool = False

    def amount(self, figure: float) -> str:
        return f"{figure:,.{self.decimals}f}"


RATE = Quantity("requests/s", 0, more_is_better=True)
DOWNLOAD_RATE = Quantity("MB/s", 0, more_is_better=True)
MEDIAN_LATENCY = Quantity("ms median latency", 2)
TAIL_LATENCY = Quantity("ms at the 99th percentile", 2)
MEMORY_EACH = Quantity("KB each", 2)
MEMORY_GROWTH = Quantity("MB of growth", 1)
DELIVERY_TIME = Quantity("ms", 1)
CLIENT_DELAY = Quantity("ms of that, at most, in the client", 1)

Figures = dict[Quantity, float]


class Measure(Protocol):
    quantities: ClassVar[tuple[Quantity, ...]]
    """Which of its figures are reported. A row's targets are for the first."""

    def take(self, server: Running, seconds: int) -> Figures: ...


def connect(server: Running) -> closing[HTTPConnection]:
    return closing(HTTPConnection(HOST, server.port, timeout=60))


def get(client: HTTPConnection, path: str = "/") -> HTTPResponse:
    client.request("GET", path, headers=BROWSER_HEADERS)
    return client.getresponse()


def expect(response: HTTPResponse, body: bytes) -> None:
    received = response.read()
    if (response.status, received) != (200, body):
        raise BenchmarkError(f"expected 200 {body!r}, got {response.status} {received[:80]!r}")


@contextmanager
def event_streams(server: Running, count: int) -> Iterator[Callable[[], Figures]]:
    """Keep streams open for the length of the block, and give it a way to time one broadcast.

    A last broadcast proves that all of them were still open.
    """
    headers = {"Host": f"{HOST}:{server.port}", **BROWSER_HEADERS, "Accept": "text/event-stream"}
    fields = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    request = f"GET /events HTTP/1.1\r\n{fields}\r\n"
    command = [str(PROGRAMS / "event_streams"), str(server.port), str(count), request]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as client:

        def answer() -> str:
            assert client.stdout and client.stderr
            if line := client.stdout.readline():
                return line
            raise BenchmarkError(client.stderr.read().strip())

        def broadcast() -> Figures:
            print(file=client.stdin, flush=True)
            elapsed, delay = map(float, answer().split())
            return {DELIVERY_TIME: elapsed, CLIENT_DELAY: delay}

        try:
            answer()
            yield broadcast
            broadcast()
        finally:
            client.kill()


@dataclass(frozen=True)
class Throughput:
    """Requests a second from wrk, once the body has been checked and the server is warm."""

    quantities: ClassVar[tuple[Quantity, ...]] = (RATE,)

    body: bytes = HELLO
    path: str = "/"
    connections: int = 64
    warm_up_seconds: int = 1

    def take(self, server: Running, seconds: int) -> Figures:
        with connect(server) as client:
            self.check(get(client, self.path))
        self.wrk(server, self.warm_up_seconds)
        return self.wrk(server, seconds)

    def check(self, response: HTTPResponse) -> None:
        expect(response, self.body)

    def wrk(self, server: Running, seconds: int) -> Figures:
        command = ["wrk", "--threads=1", f"--connections={self.connections}", f"-d{seconds}s"]
        command += [f"--header={name}: {value}" for name, value in BROWSER_HEADERS.items()]
        command += ["--latency", "--timeout=10s", f"http://{HOST}:{server.port}{self.path}"]
        done = subprocess.run(command, capture_output=True, text=True)
        if failures := re.findall(r"Socket errors.*|Non-2xx.*", done.stdout):
            raise BenchmarkError("; ".join(failures))
        rate = re.search(r"Requests/sec:\s*(\S+)", done.stdout)
        if not rate or not float(rate[1]):
            raise BenchmarkError(f"wrk completed no request. {done.stderr}".strip())
        percentiles = re.findall(r"^ +(\d+)% +([\d.]+)(\w+)", done.stdout, re.MULTILINE)
        latency = {at: float(value) * MILLISECONDS_IN[unit] for at, value, unit in percentiles}
        return {RATE: float(rate[1]), MEDIAN_LATENCY: latency["50"], TAIL_LATENCY: latency["99"]}


class PageThroughput(Throughput):
    """For a page that differs from one request to the next, and only has to hold `body`."""

    def check(self, response: HTTPResponse) -> None:
        received = response.read()
        if response.status != 200 or self.body not in received:
            raise BenchmarkError(f"expected {self.body!r}, got {response.status} {received[:80]!r}")


@dataclass(frozen=True)
class Download:
    """One client's rate on a large file. It has the kernel drop the bytes, so as to keep up."""

    quantities: ClassVar[tuple[Quantity, ...]] = (DOWNLOAD_RATE,)

    path: str
    size: int

    def take(self, server: Running, seconds: int) -> Figures:
        self.fetch(server)
        began, count = time.monotonic(), 0
        while (elapsed := time.monotonic() - began) < seconds:
            self.fetch(server)
            count += 1
        return {DOWNLOAD_RATE: count * self.size / MB / elapsed}

    def fetch(self, server: Running) -> None:
        space, received = bytearray(4 * MB), 0
        with socket.create_connection((HOST, server.port), timeout=60) as client:
            client.sendall(f"GET {self.path} HTTP/1.0\r\n\r\n".encode())
            while size := client.recv_into(space, len(space), socket.MSG_TRUNC):
                received += size
        if not self.size < received < self.size + KB:  # With the head.
            raise BenchmarkError(f"expected {self.size} bytes, got {received}")


class ThroughputAndLatency(Throughput):
    quantities: ClassVar[tuple[Quantity, ...]] = (RATE, MEDIAN_LATENCY, TAIL_LATENCY)


@dataclass(frozen=True)
class Broadcast:
    """The median time from a POST until the last stream has its event."""

    quantities: ClassVar[tuple[Quantity, ...]] = (DELIVERY_TIME, CLIENT_DELAY)

    streams: int
    warm_up_events: int = 3
    least_events: int = 20

    def take(self, server: Running, seconds: int) -> Figures:
        events: list[Figures] = []
        with event_streams(server, self.streams) as broadcast:
            for _ in range(self.warm_up_events):
                broadcast()
            end = time.monotonic() + seconds
            while len(events) < self.least_events or time.monotonic() < end:
                time.sleep(0.05)  # Each event finds the server idle.
                events.append(broadcast())
        return {each: median(event[each] for event in events) for each in self.quantities}


@dataclass(frozen=True)
class ParkedMemory:
    """Resident memory for each event stream that has had its head, and waits for an event."""

    quantities: ClassVar[tuple[Quantity, ...]] = (MEMORY_EACH,)

    streams: int

    def take(self, server: Running, seconds: int) -> Figures:
        with event_streams(server, 1):  # So that what the first one loads is not counted.
            before = server.memory("VmRSS")
        with event_streams(server, self.streams):
            time.sleep(1)
            growth = server.memory("VmRSS") - before
        return {MEMORY_EACH: growth / self.streams / KB}


@dataclass(frozen=True)
class IdleMemory:
    """Resident memory for each connection that has made one request and stays open."""

    quantities: ClassVar[tuple[Quantity, ...]] = (MEMORY_EACH,)

    connections: int

    def take(self, server: Running, seconds: int) -> Figures:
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
        return {MEMORY_EACH: growth / self.connections / KB}


@dataclass(frozen=True)
class TransferMemory:
    """How far resident memory peaks above its start during an upload, then a download."""

    quantities: ClassVar[tuple[Quantity, ...]] = (MEMORY_GROWTH,)

    megabytes: int

    def take(self, server: Running, seconds: int) -> Figures:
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
            return {MEMORY_GROWTH: (server.memory("VmHWM") - before) / MB}
