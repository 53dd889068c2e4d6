"""The workloads and their targets. A new benchmark is one more entry in ROWS."""

from dataclasses import dataclass, field

from .measures import IdleMemory, Measure, Throughput, TransferMemory
from .servers import (
    CANNED_EPOLL,
    FASTCGI_PROGRAM,
    LIGHTTPD_CGI,
    LIGHTTPD_POOL,
    NGINX_POOL,
    POOL_SIZE,
    Server,
    fastpysgi,
    foregate,
    granian,
    granian_defaults,
    nginx_uwsgi,
)


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    measure: Measure
    foregate: Server
    peers: dict[Server, float] = field(default_factory=dict)
    """For each peer, the least that foregate's figure divided by the peer's should be."""
    limit: float | None = None
    """The most that foregate's own figure should be."""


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
        Throughput(body=b'{"message":"Hello, world!"}\n'),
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
)
