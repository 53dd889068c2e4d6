"""Install the peers, run each and foregate in turns, and print the ratios as Markdown.

The table goes to stdout and progress to stderr. The exit status is 1 if a server failed;
a missed target is only reported. Debian starts nginx and lighttpd as services when it installs
them: the benchmark runs its own copies and does not need those.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
from http.client import HTTPException
from pathlib import Path

from . import install, report
from .processes import BenchmarkError, start
from .report import Result
from .rows import ROWS, Row
from .servers import Server


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def known_row(name: str) -> Row:
    for row in ROWS:
        if row.name == name:
            return row
    raise argparse.ArgumentTypeError(f"choose from {', '.join(row.name for row in ROWS)}")


def executable(name: str) -> Path:
    if path := shutil.which(name):
        return Path(path).absolute()
    raise argparse.ArgumentTypeError(f"{name} is not an executable file")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="benchmarks/run",
        description=__doc__,
        epilog="rows:\n" + "\n".join(f"  {row.name:10}{row.title}" for row in ROWS),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("rows", nargs="*", type=known_row, metavar="ROW", help="what to measure (default: all)")
    add("--rounds", type=positive, default=3, metavar="N", help="turns for each (default: 3)")
    add("--seconds", type=positive, default=5, metavar="S", help="load in a turn (default: 5)")
    add(
        "--foregate",
        type=executable,
        metavar="PATH",
        help="an installed command, with Flask beside it (default: build the checkout)",
    )
    return parser.parse_args()


def run_row(row: Row, foregate: Path, core: int, rounds: int, seconds: int) -> dict[Server, Result]:
    """Give each server a fresh start in every round, and let a different one go first."""
    servers = [row.foregate, *row.peers]
    results = {server: Result() for server in servers}
    for number in range(rounds):
        first = number % len(servers)
        for server in servers[first:] + servers[:first]:
            result = results[server]
            if result.failed:
                continue
            label = f"{row.name} {number + 1}/{rounds}, {server.name}:"
            try:
                with start(server, foregate, core) as running:
                    figure = row.measure.take(running, seconds)
            except (BenchmarkError, HTTPException, OSError) as error:
                result.failed = True
                print(label, f"error: {error}", file=sys.stderr)
                print(*getattr(error, "__notes__", ()), file=sys.stderr)
            else:
                result.figures.append(figure)
                print(label, report.amount(row, figure), row.measure.unit, file=sys.stderr)
    return results


def benchmark(options: argparse.Namespace) -> int:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        sys.exit("The benchmark needs two cores: one for the server and one for wrk.")
    install.install_peers()
    install.compile_programs()
    foregate = options.foregate or install.install_foregate()

    # The first and the last are unlikely to be two threads of one physical core.
    server_core, client_core = cores[0], cores[-1]
    os.sched_setaffinity(0, {client_core})  # wrk inherits it.
    lines, failed = [report.HEADING], False
    for row in options.rows or ROWS:
        results = run_row(row, foregate, server_core, options.rounds, options.seconds)
        lines += report.table_lines(row, results)
        failed |= any(result.failed for result in results.values())

    print(*lines, "", *report.setup_lines(foregate), sep="\n")
    print(
        f"- Rounds: {options.rounds}, with {options.seconds} s of load;"
        f" server on core {server_core}, client on core {client_core}"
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
