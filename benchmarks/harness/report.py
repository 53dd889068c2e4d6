"""Writes the results, and what they were measured on, as Markdown."""

import os
import platform
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from .install import PYTHON_PACKAGES, VENV, debian_field, output
from .measures import Figures, Quantity
from .rows import Row
from .servers import Server

HEADING = """\
| Workload | Server | Median | Spread | First ÷ this | Target | Met |
|---|---|--:|--:|--:|--:|---|"""


@dataclass
class Result:
    """A server's figures from each round of a row. One failed round voids them all."""

    rounds: list[Figures] = field(default_factory=list)
    failed: bool = False

    def figures(self, quantity: Quantity) -> list[float]:
        return [] if self.failed else [figures[quantity] for figures in self.rounds]


def table_lines(row: Row, results: dict[Server, Result], shares_core: bool) -> Iterator[str]:
    title = row.title
    if row.cores > 1:
        title += f", on {row.cores} cores" + (", one shared with wrk" if shares_core else "")
    for quantity in row.measure.quantities:
        ours = results[row.foregate].figures(quantity)
        for server, result in results.items():
            figures = result.figures(quantity)
            if server == row.foregate:
                ratio, judged, bound = "", median(ours) if ours else None, row.limit
            else:
                judged = median(ours) / median(figures) if ours and figures else None
                ratio, bound = "" if judged is None else f"{judged:.2f}", row.peers[server]
            has_target = quantity == row.measure.quantities[0]
            target = verdict(quantity, judged, bound if has_target else None)
            cells = (title, server.name, *summary(quantity, figures), ratio, *target)
            yield f"| {' | '.join(cells)} |"
            title = ""


def verdict(quantity: Quantity, figure: float | None, bound: float | None) -> tuple[str, str]:
    """The target, and whether it was met."""
    if bound is None:
        return "", ""
    target = f"{'≥' if quantity.more_is_better else '≤'} {bound:g}"
    if figure is None:
        return target, ""
    met = figure >= bound if quantity.more_is_better else figure <= bound
    return target, "yes" if met else "**no**"


def summary(quantity: Quantity, figures: list[float]) -> tuple[str, str]:
    """The median and the spread."""
    if not figures:
        return "**error**", ""
    low, middle, high = (quantity.amount(pick(figures)) for pick in (min, median, max))
    return f"{middle} {quantity.unit}", f"{low} to {high}"


def python_versions(python: Path, *packages: str) -> str:
    script = (
        "import importlib.metadata as m, platform, sys;"
        "print('Python', platform.python_version(), end='');"
        "print(*(f', {name} {m.version(name)}' for name in sys.argv[1:]), sep='')"
    )
    return output(python, "-c", script, *packages) if python.exists() else "Python unknown"


def setup_lines(foregate: Path | None) -> Iterator[str]:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    model = cpu[1] if cpu else platform.machine()
    yield f"- {model}, {os.cpu_count()} cores, Linux {platform.release()}"
    if foregate:
        version = " ".join(output(foregate, "--version").split())
        yield f"- {version}, with {python_versions(foregate.with_name('python'), 'flask')}"
    debian = ("apache2", "libfcgi-dev", "liburing-dev", "lighttpd", "nginx", "php-fpm", "wrk")
    yield f"- Peers: {python_versions(VENV / 'bin/python', *PYTHON_PACKAGES)}"
    yield "- Debian: " + ", ".join(f"{name} {debian_field(name, 'Version')}" for name in debian)
