"""Install the peers, run each and foregate in turns, and print the ratios as Markdown.

The table goes to stdout and progress to stderr. The exit status is 1 if a server failed;
a missed target is only reported. Debian starts nginx and lighttpd as services when it installs
them: the benchmark runs its own copies and does not need those.
"""

import argparse
import os
import resource
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import nullcontext
from http.client import HTTPException
from pathlib import Path

from . import install, report, sites, wordpress
from .measures import Figures, event_streams
from .processes import BenchmarkError, start
from .report import Result
from .rows import ROWS, Row
from .servers import Server


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def rows_named(name: str) -> list[Row]:
    if rows := [row for row in ROWS if row.name == name]:
        return rows
    names = dict.fromkeys(row.name for row in ROWS)
    raise argparse.ArgumentTypeError(f"choose from {', '.join(names)}")


def executable(name: str) -> Path:
    if path := shutil.which(name):
        return Path(path).absolute()
    raise argparse.ArgumentTypeError(f"{name} is not an executable file")


def library_prefix(name: str) -> Path:
    # Given a wrong prefix, CMake would go on to any other install that it can find.
    if any(Path(name).glob("lib*/**/foregate-config.cmake")):
        return Path(name).absolute()
    raise argparse.ArgumentTypeError(f"foregate's library is not installed in {name}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="benchmarks/run",
        description=__doc__,
        epilog="rows:\n" + "\n".join(f"  {row.name:10}{row.title}" for row in ROWS),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("rows", nargs="*", type=rows_named, metavar="ROW", help="what to measure (default: all)")
    add("--rounds", type=positive, default=3, metavar="N", help="turns for each (default: 3)")
    add("--seconds", type=positive, default=5, metavar="S", help="load in a turn (default: 5)")
    add(
        "--foregate",
        type=executable,
        metavar="PATH",
        help="an installed command, with Flask beside it (default: build the checkout)",
    )
    for flag, backend in (("--library", "epoll"), ("--io-uring-library", "io_uring")):
        text = f"an installed C++ library for {backend} (default: build the checkout)"
        add(flag, type=library_prefix, metavar="PREFIX", help=text)
    return parser.parse_args()


def build(rows: list[Row], options: argparse.Namespace) -> dict[str, Path]:
    """What the rows need to be built, by the variables that stand for it."""
    builders: dict[str, Callable[[], Path]] = {
        "FOREGATE": lambda: options.foregate or install.install_foregate(),
        "SITES": sites.make,
        "WORDPRESS": wordpress.make,
        "HANDLERS": lambda: install.compile_handlers(options.library, io_uring=False),
        "HANDLERS_IO_URING": lambda: install.compile_handlers(
            options.io_uring_library, io_uring=True
        ),
    }
    used = {name for row in rows for server in row.servers for name in server.variables()}
    return {name: builder() for name, builder in builders.items() if name in used}


def take_turn(
    row: Row, server: Server, builds: dict[str, Path], cores: list[int], seconds: int
) -> Figures:
    with (
        start(server, builds, cores) as running,
        event_streams(running, server.parked) if server.parked else nullcontext(),
    ):
        return row.measure.take(running, seconds)


def run_row(
    row: Row, builds: dict[str, Path], cores: list[int], rounds: int, seconds: int
) -> dict[Server, Result]:
    """Give each server a fresh start in every round, and let a different one go first."""
    servers = row.servers
    results = {server: Result() for server in servers}
    for number in range(rounds):
        first = number % len(servers)
        for server in servers[first:] + servers[:first]:
            result = results[server]
            if result.failed:
                continue
            label = f"{row.name} {number + 1}/{rounds}, {server.name}:"
            try:
                figures = take_turn(row, server, builds, cores, seconds)
            except (BenchmarkError, HTTPException, OSError) as error:
                result.failed = True
                print(label, f"error: {error}", file=sys.stderr)
                print(*getattr(error, "__notes__", ()), file=sys.stderr)
            else:
                result.rounds.append(figures)
                judged = row.measure.quantities[0]
                print(label, judged.amount(figures[judged]), judged.unit, file=sys.stderr)
    return results


def benchmark(options: argparse.Namespace) -> int:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        sys.exit("The benchmark needs two cores: one for the server and one for wrk.")
    install.install_peers()
    install.compile_programs()
    rows = [row for named in options.rows or [ROWS] for row in named]
    builds = build(rows, options)

    # Clients and servers inherit the limit, and uvicorn does not raise its own.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

    # The first and the last are unlikely to be two threads of one physical core.
    server_core, client_core = cores[0], cores[-1]
    os.sched_setaffinity(0, {client_core})  # wrk inherits it.
    lines, failed = [report.HEADING], False
    for row in rows:
        server_cores = cores[: row.cores]
        results = run_row(row, builds, server_cores, options.rounds, options.seconds)
        lines += report.table_lines(row, results, shares_core=client_core in server_cores)
        failed |= any(result.failed for result in results.values())

    print(*lines, "", *report.setup_lines(builds.get("FOREGATE")), sep="\n")
    print(
        f"- Rounds: {options.rounds}, with {options.seconds} s of load;"
        f" server on core {server_core} unless a row says otherwise,"
        f" client on core {client_core}"
    )
    if options.rounds < 3:
        print("- **A trial only:** a figure to quote needs at least three rounds")
    return int(failed)


def main() -> int:
    options = parse_arguments()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number == signal.SIGHUP and signal.getsignal(number) == signal.SIG_IGN:
            continue  # Under nohup.
        # Unwinding is what stops the servers.
        signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    try:
        return benchmark(options)
    except subprocess.CalledProcessError as error:
        sys.exit(f"The set-up failed at: {' '.join(map(str, error.cmd))}")
