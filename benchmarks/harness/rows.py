"""The workloads and their targets. A new benchmark is one more entry in ROWS."""

from dataclasses import dataclass, field
from functools import partial

from .measures import (
    HELLO_JSON,
    Broadcast,
    Download,
    IdleMemory,
    Measure,
    PageThroughput,
    ParkedMemory,
    Throughput,
    ThroughputAndLatency,
    TransferMemory,
)
from .servers import (
    APACHE,
    CANNED_EPOLL,
    FASTCGI_PROGRAM,
    LIGHTTPD_CGI,
    LIGHTTPD_FILES,
    LIGHTTPD_PHP,
    LIGHTTPD_POOL,
    LIGHTTPD_SCRIPTS,
    LIGHTTPD_WORDPRESS,
    NGINX_FILES,
    NGINX_PHP,
    NGINX_POOL,
    NGINX_WORDPRESS,
    POOL_SIZE,
    STARLETTE,
    STARLETTE_DIRECT,
    Server,
    fastpysgi,
    flask_events,
    foregate,
    granian,
    granian_defaults,
    library,
    nginx_uwsgi,
)
from .sites import LARGE_FILE_SIZE, SMALL_FILE

STREAMS = 10_000


@dataclass(frozen=True)
class Row:
    name: str
    """What selects it on the command line. Rows may share one."""
    title: str
    measure: Measure
    foregate: Server
    peers: dict[Server, float | None] = field(default_factory=dict)
    """For each peer, the worst that foregate's figure divided by the peer's should be."""
    limit: float | None = None
    """The most that foregate's own figure should be."""
    cores: int = 1
    """How many each server may use."""

    @property
    def servers(self) -> list[Server]:
        return [self.foregate, *self.peers]


def models(title: str, cpu_microseconds: int) -> Row:
    model = partial(library, cpu_microseconds=cpu_microseconds)
    others = (
        model("reactor and pool", "blocking"),
        model("io_threads = 2", io_threads=2),
        model("workers = 2", workers=2),
    )
    first = model("one reactor")
    return Row("models", title, ThroughputAndLatency(), first, dict.fromkeys(others), cores=2)


def warm(name: str, title: str, path: str, text: bytes, target: float) -> Row:
    measure = PageThroughput(body=text, path=path, connections=4, warm_up_seconds=2)
    server = foregate("--cgi $SITES/scripts --warm")
    return Row(name, f"{title}, warm", measure, server, {LIGHTTPD_SCRIPTS: target})


STATIC = foregate("--static $SITES/files")
PHP = foregate(f"--php $SITES/php --processes {POOL_SIZE}")

ROWS = (
    Row(
        "bare",
        "Bare WSGI app",
        Throughput(),
        foregate("bare:app"),
        peers={granian("bare:app"): 1.8, fastpysgi("bare:app"): 1.05, CANNED_EPOLL: 0.85},
    ),
    Row(
        "flask",
        "Flask JSON view",
        Throughput(body=HELLO_JSON),
        foregate("flask_json:app"),
        peers={
            granian("flask_json:app"): 1.5,
            fastpysgi("flask_json:app"): 1.1,
            nginx_uwsgi("flask_json:app"): 1.8,
        },
    ),
    Row(
        "sleepy",
        "Bare WSGI, 1% sleep 20 ms",
        Throughput(),
        foregate("sleepy:app"),
        peers={granian_defaults("sleepy:app"): 2, granian("sleepy:app", threads=16): 1.05},
    ),
    Row(
        "cgi",
        "Compiled CGI program",
        Throughput(path="/hello_cgi", connections=16),
        foregate("--cgi /=$PROGRAMS/hello_cgi"),
        peers={LIGHTTPD_CGI: 1.2},
    ),
    Row(
        "pool",
        f"libfcgi program, a pool of {POOL_SIZE}",
        Throughput(),
        foregate(f"--pool {FASTCGI_PROGRAM} --processes {POOL_SIZE}"),
        peers={NGINX_POOL: 1.3, LIGHTTPD_POOL: 1.2},
    ),
    warm("warm", "Python CGI script", "/hello.py", b"Hello, world!", 10),
    warm("warm", "Perl CGI.pm script", "/hello.pl", b"Hello, world!", 10),
    warm("repositories", "gitweb's summary", "/gitweb.cgi?p=sample.git", b"Change 19", 1),
    warm("repositories", "hgweb's log", "/hgweb.cgi", b"Change 19", 1),
    Row(
        "php",
        f"PHP hello, {POOL_SIZE} processes",
        Throughput(path="/hello.php"),
        PHP,
        peers={NGINX_PHP: 1.3, LIGHTTPD_PHP: 1.2},
    ),
    Row(
        "wordpress",
        "WordPress's front page",
        PageThroughput(b"Hello world!", connections=4),
        foregate(f"--php $WORDPRESS --processes {POOL_SIZE}"),
        peers={NGINX_WORDPRESS: 1, LIGHTTPD_WORDPRESS: 1},
    ),
    Row(
        "files",
        "4 KB file",
        Throughput(SMALL_FILE, "/small.txt"),
        STATIC,
        peers={LIGHTTPD_FILES: 1, NGINX_FILES: 1.5},
    ),
    Row(
        "files",
        "4 KB file, three folders under an .htaccess",
        Throughput(SMALL_FILE, "/blog/a/b/small.txt"),
        STATIC,
        peers={APACHE: 2},
    ),
    Row(
        "files",
        "1 GB file",
        Download("/large.bin", LARGE_FILE_SIZE),
        STATIC,
        peers={LIGHTTPD_FILES: 1, NGINX_FILES: 1},
    ),
    Row(
        "idle",
        "10,000 idle connections",
        IdleMemory(connections=10_000),
        foregate("bare:app"),
        limit=2,
    ),
    Row(
        "transfer",
        "500 MB up, and 500 MB down",
        TransferMemory(megabytes=500),
        foregate("transfer:app"),
        limit=50,
    ),
    Row(
        "parked",
        f"{STREAMS:,} parked Flask requests",
        ParkedMemory(STREAMS),
        flask_events(),
        peers={STARLETTE: None, STARLETTE_DIRECT: None},
        limit=8,
    ),
    Row(
        "parked",
        "Flask JSON view beside parked requests",
        ThroughputAndLatency(body=HELLO_JSON),
        flask_events(f"foregate, {STREAMS:,} parked", parked=STREAMS),
        peers={flask_events("foregate, none parked"): 0.95},  # No slower, give or take noise.
    ),
    Row(
        "broadcast",
        f"One event to {STREAMS:,} streams",
        Broadcast(STREAMS),
        flask_events(),
        peers={STARLETTE: 0.5, STARLETTE_DIRECT: None},
    ),
    Row(
        "handlers",
        "C++ hello",
        Throughput(),
        library("coroutine"),
        peers={
            CANNED_EPOLL: 0.9,
            library("callback", "callback"): None,
            library("blocking", "blocking"): None,
            library("coroutine, io_uring", io_uring=True): None,
        },
    ),
    models("I/O models, C++ hello", cpu_microseconds=0),
    models("I/O models, 100 µs of CPU", cpu_microseconds=100),
)
