"""Runs the installed `foregate` command."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.client import Connection
from harness.processes import children_of, status_of
from harness.waiting import LIMIT, wait_for

FOREGATE = Path(sys.executable).with_name("foregate")
CHECKOUT = Path(__file__).parents[2]


def environment_with(extra=None):
    inherited = {k: v for k, v in os.environ.items() if k not in ("PORT", "WEB_CONCURRENCY")}
    return inherited | (extra or {})


def run_foregate(*arguments, cwd=None, env=None):
    """For a command line that ends by itself."""
    return subprocess.run(
        [FOREGATE, *map(str, arguments)],
        cwd=cwd,
        env=environment_with(env),
        capture_output=True,
        text=True,
        timeout=LIMIT,
    )


class Gateway:
    """A running server. With `bind=None` the arguments choose the address."""

    def __init__(self, *arguments, bind="127.0.0.1:0", env=None, command=(FOREGATE,), **options):
        self._log = tempfile.NamedTemporaryFile("ab")  # noqa: SIM115
        self.process = subprocess.Popen(
            [*command, *(["--bind", bind] if bind else []), *map(str, arguments)],
            env=environment_with(env),
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            **options,
        )
        try:
            self.urls = self.wait_for_log(r"listening on (.*) with \d+ worker")[1].split(", ")
        except BaseException:
            self.close()
            raise
        self.url = self.urls[0]

    @property
    def log(self):
        return Path(self._log.name).read_text(errors="replace")

    def wait_for_log(self, pattern):
        def search():
            running = self.process.poll() is None
            match = re.search(pattern, self.log)
            assert match or running, f"it exited with {self.process.returncode}:\n{self.log}"
            return match

        return wait_for(search, f"{pattern!r} in the log")

    def connect(self):
        return Connection(self.url)

    def request(self, method, target, body=None, headers=None):
        with self.connect() as connection:
            return connection.request(method, target, body, headers)

    def get(self, target="/", headers=None):
        return self.request("GET", target, headers=headers)

    def post(self, target, body, headers=None):
        return self.request("POST", target, body, headers)

    def workers(self):
        """Forks of the supervisor, as opposed to the programs of its pools."""
        name = status_of(self.process.pid).get("Name")
        return [pid for pid in children_of(self.process.pid) if status_of(pid).get("Name") == name]

    def stop(self, number=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(number)
        return self.process.wait(LIMIT)

    def close(self):
        """Fails if a worker crashed, which a replacement would otherwise hide."""
        try:
            self.stop(signal.SIGINT)
        finally:
            self.process.kill()
            log = self.log
            self._log.close()
            print(log)
        assert not re.search(r"worker: process \d+ was killed by SIG(SEGV|ABRT|BUS|ILL)", log)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()
