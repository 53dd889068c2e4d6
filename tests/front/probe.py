"""Runs probe_program.py behind a gateway, and steers it through files."""

import ast
import shlex
import sys
from pathlib import Path

from harness.gateway import Gateway
from harness.waiting import wait_for

PROGRAM = Path(__file__).with_name("probe_program.py")
BACKENDS = ("cgi", "pool", "wsgi")
CHUNKED = {"Transfer-Encoding": "chunked"}
ONE_AT_A_TIME = ("--processes", 1, "--threads", 1)


def chunked(*pieces):
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in (*pieces, b""))


def report_in(response):
    assert response.status == 200, response.body
    return ast.literal_eval(response.text)


class Probe(Gateway):
    """A gateway with the probe at `/`, or at each of `mounts`."""

    def __init__(self, backend, folder, *arguments, mounts=("/",), **options):
        self.folder = folder / "probe"
        self.folder.mkdir(exist_ok=True)
        script = folder / "probe.cgi"
        script.write_text(f"#!{sys.executable} -IS\n{PROGRAM.read_text()}")
        script.chmod(0o755)
        flag, target = {
            "cgi": ("--cgi", script),
            "pool": ("--pool", shlex.quote(str(script))),
            "wsgi": ("--app", PROGRAM),
        }[backend]
        routes = [f"{flag}={mount}={target}" for mount in mounts]
        defaults = ["--env", f"PROBE_FOLDER={self.folder}", "--processes", 2]
        super().__init__(*routes, *defaults, *arguments, cwd=folder, **options)

    def report(self, target="/", headers=None):
        """The variables that a GET gives the backend."""
        return report_in(self.get(target, headers))

    def begin(self, target, method="GET", body=None, headers=None):
        """Returns a connection whose response is still to be read."""
        connection = self.connect()
        connection.send_request(method, target, body, headers)
        return connection

    def hold(self, name="held"):
        """Begins a request that keeps its backend until `release(name)`, and then says `name`."""
        connection = self.begin(f"/{name}?mark={name}-began&wait={name}&say={name}")
        self.wait_for_mark(f"{name}-began")
        return connection

    def release(self, name="held"):
        (self.folder / name).touch()

    def has_mark(self, name):
        return (self.folder / name).exists()

    def wait_for_mark(self, name):
        wait_for(lambda: self.has_mark(name), f"the backend to mark {name}")

    def seen(self):
        """The PATH_INFO of each request that has reached the backend."""
        return (self.folder / "seen").read_text().splitlines() if self.has_mark("seen") else []

    def filled(self):
        """How many MiB of `fill` the gateway has taken."""
        return (self.folder / "filled").stat().st_size if self.has_mark("filled") else 0

    def forget(self):
        """Also lets every backend that still waits go on."""
        for file in self.folder.iterdir():
            file.unlink()

    def close(self):
        try:
            super().close()
        finally:
            self.forget()
