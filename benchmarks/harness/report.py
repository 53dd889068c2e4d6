"""Writes the results, and what they were measured on, as Markdown."""

import os
import platform
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from .install import PYTHON_PACKAGES, VENV, debian_field
from .rows import Row
from .servers import Server

HEADING = """\
| Workload | Server | Median | Spread | foregate ÷ peer | Target | Met |
|---|---|--:|--:|--:|--:|---|"""


@dataclass
class Result:
    """A server's figure from each round of a row. One failed round voids them all."""

    figures: list[float] = field(default_factory=list)
    failed: bool = False


def table_lines(row: Row, results: dict[Server, Result]) -> Iterator[str]:
    ours = results[row.foregate]
    for server, result in results.items():
        ratio, target, met = "", "", None
        if server in row.peers:
            target = f"≥ {row.peers[server]:g}"
            if not (ours.failed or result.failed):
                times = median(ours.figures) / median(result.figures)
                ratio, met = f"{times:.2f}", times >= row.peers[server]
        elif row.limit is not None:
            target = f"≤ {row.limit:g}"
            if not ours.failed:
                met = median(ours.figures) <= row.limit
        title = row.title if result is ours else ""
        verdict = {True: "yes", False: "**no**", None: ""}[met]
        cells = (title, server.name, *summary(row, result), ratio, target, verdict)
        yield f"| {' | '.join(cells)} |"


def summary(row: Row, result: Result) -> tuple[str, str]:
    """The median and the spread."""
    if result.failed:
        return "**error**", ""
    low, middle, high = (amount(row, pick(result.figures)) for pick in (min, median, max))
    return f"{middle} {row.measure.unit}", f"{low} to {high}"


def amount(row: Row, figure: float) -> str:
    return f"{figure:,.{row.measure.decimals}f}"


def output(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout.strip()


def python_versions(python: Path, *packages: str) -> str:
    script = (
        "import importlib.metadata as m, platform, sys;"
        "print('Python', platform.python_version(), end='');"
        "print(*(f', {name} {m.version(name)}' for name in sys.argv[1:]), sep='')"
    )
    return output(python, "-c", script, *packages) if python.exists() else "Python unknown"


def setup_lines(foregate: Path) -> Iterator[str]:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    model = cpu[1] if cpu else platform.machine()
    yield f"- {model}, {os.cpu_count()} cores, Linux {platform.release()}"
    version = " ".join(output(foregate, "--version").split())
    yield f"- {version}, with {python_versions(foregate.with_name('python'), 'flask')}"
    debian = ("libfcgi-dev", "lighttpd", "nginx", "wrk")
    yield f"- Peers: {python_versions(VENV / 'bin/python', *PYTHON_PACKAGES)}"
    yield "- Debian: " + ", ".join(f"{name} {debian_field(name, 'Version')}" for name in debian)
