"""Looks at processes through /proc."""

import contextlib
from pathlib import Path


def status_of(pid):
    """The fields of /proc/PID/status, or nothing if the process is gone."""
    with contextlib.suppress(OSError):
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        return {key: value.strip() for key, _, value in (line.partition(":") for line in lines)}
    return {}


def is_running(pid):
    return not status_of(pid).get("State", "Z").startswith("Z")


def children_of(pid):
    """Zombies are among them."""
    pids = (int(entry.name) for entry in Path("/proc").iterdir() if entry.name.isdigit())
    return sorted(other for other in pids if status_of(other).get("PPid") == str(pid))
