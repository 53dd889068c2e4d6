"""Starts a server on its cores, watches its memory, and stops all of it."""

import grp
import os
import pwd
import re
import shlex
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from string import Template

from .install import BENCHMARKS, PROGRAMS, VENV
from .servers import Server

HOST = "127.0.0.1"
START_SECONDS = 30
STOP_SECONDS = 5
# Servers inherit nothing else, so that no WEB_CONCURRENCY or GRANIAN_* changes their settings.
INHERITED = ("HOME", "LANG", "LD_LIBRARY_PATH", "PATH", "TMPDIR")


class BenchmarkError(Exception):
    """A server gave no figure that can be trusted."""


@dataclass(frozen=True)
class Running:
    """A server that is listening."""

    port: int
    leaders: list[subprocess.Popen[bytes]]

    def pids(self) -> list[int]:
        return [pid for leader in self.leaders for pid in family(leader.pid)]

    def memory(self, field: str) -> int:
        """The sum over all processes, in bytes, of `VmRSS` (resident) or `VmHWM` (its peak)."""
        statuses = "".join(Path(f"/proc/{pid}/status").read_text() for pid in self.pids())
        return 1024 * sum(map(int, re.findall(rf"^{field}:\s*(\d+)", statuses, re.MULTILINE)))

    def reset_peak_memory(self) -> None:
        for pid in self.pids():
            Path(f"/proc/{pid}/clear_refs").write_text("5")


def family(root: int) -> list[int]:
    """A process and its descendants."""
    children: dict[int, list[int]] = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # It has just ended.
            parent = int((entry / "stat").read_text().rpartition(")")[2].split()[1])
            children.setdefault(parent, []).append(int(entry.name))
    members = [root]
    for pid in members:
        members.extend(children.get(pid, []))
    return members


def stop(leader: subprocess.Popen[bytes]) -> None:
    """Ask a process to end, then kill what is left of it and of its descendants."""
    members = family(leader.pid) if leader.poll() is None else []
    try:
        leader.send_signal(signal.SIGINT)  # uWSGI takes TERM as an order to reload.
        with suppress(subprocess.TimeoutExpired):
            leader.wait(STOP_SECONDS)
    finally:
        for pid in members:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        with suppress(ProcessLookupError):
            os.killpg(leader.pid, signal.SIGKILL)  # The orphans of a leader that crashed.
        leader.wait()


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


def wait_until_listening(server: Running) -> None:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        for leader in server.leaders:
            if leader.poll() is not None:
                raise BenchmarkError(f"exited with status {leader.returncode}")
        with suppress(ConnectionRefusedError), socket.create_connection((HOST, server.port)):
            return
        time.sleep(0.05)
    raise BenchmarkError(f"not listening after {START_SECONDS} s")


@contextmanager
def start(server: Server, builds: Mapping[str, Path], cores: Sequence[int]) -> Iterator[Running]:
    """Run a server for the length of the block. An error in it gets the server's log as a note."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="benchmark-")))
        log = stack.enter_context((scratch / "log").open("ab"))
        running = Running(free_port(), [])
        variables = {
            **builds,
            "BIN": VENV / "bin",
            "PROGRAMS": PROGRAMS,
            "SCRATCH": scratch,
            "PORT": running.port,
            "USER": pwd.getpwuid(os.geteuid()).pw_name,
            "GROUP": grp.getgrgid(os.getegid()).gr_name,
        }

        def spawn(command: str, stdin: int = subprocess.DEVNULL) -> None:
            words = [Template(word).substitute(variables) for word in shlex.split(command)]
            leader = subprocess.Popen(
                ["taskset", "--cpu-list", ",".join(map(str, cores)), *words],
                cwd=BENCHMARKS / "apps",
                env={name: os.environ[name] for name in INHERITED if name in os.environ},
                stdin=stdin,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            stack.callback(stop, leader)
            running.leaders.append(leader)

        for name in server.configs:
            template = Template((BENCHMARKS / "configs" / name).read_text())
            (scratch / name).write_text(template.safe_substitute(variables))
        if server.backend:
            # Listening before the front server starts, it queues the requests that come early.
            listener = stack.enter_context(socket.socket(socket.AF_UNIX))
            listener.bind(str(scratch / "backend.sock"))
            listener.listen(socket.SOMAXCONN)
            for command in server.backend:
                spawn(command, stdin=listener.fileno())
        spawn(server.command)
        try:
            wait_until_listening(running)
            yield running
        except Exception as error:
            error.add_note((scratch / "log").read_text(errors="replace")[-2000:])
            raise
