import contextlib
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from adapters.real_programs import installed
from front.probe import PROGRAM
from harness.waiting import LIMIT, wait_for


class Uwsgi:
    """A uWSGI of one process, which serves the probe."""

    def __init__(self, protocol, folder, tcp):
        self.folder = folder
        self._protocol = protocol
        self._place = "127.0.0.1:0" if tcp else f"{folder}/socket"
        self.start()

    def start(self):
        log = self.folder / "log"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [
                    installed("/usr/bin/uwsgi-core", "uwsgi-core"),
                    "--plugin",
                    installed("/usr/lib/uwsgi/plugins/python3*_plugin.so", "uwsgi-plugin-python3"),
                    *(f"--{self._protocol}-socket", self._place, "--wsgi-file", PROGRAM),
                ],
                env={"PATH": "/usr/bin:/bin", "PROBE_FOLDER": self.folder},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

        def is_ready():
            assert self.process.poll() is None, log.read_text()
            return "spawned uWSGI worker" in log.read_text()

        wait_for(is_ready, "uWSGI to start")
        kind, place = re.search(r"bound to (TCP|UNIX) address (\S+)", log.read_text()).groups()
        self.address = place if kind == "TCP" else f"unix:{place}"

    def stop(self):
        self.process.kill()
        self.process.wait(LIMIT)


@pytest.fixture(params=["scgi", "uwsgi"])
def protocol(request):
    return request.param


@pytest.fixture
def uwsgi(protocol):
    """Starts one, in a folder whose name is short enough for a socket."""
    with contextlib.ExitStack() as stack:

        def start(tcp=False):
            server = Uwsgi(protocol, Path(stack.enter_context(tempfile.TemporaryDirectory())), tcp)
            stack.callback(server.stop)
            return server

        yield start


@pytest.fixture
def front_of(serve, protocol):
    """Starts a gateway with these servers at /app."""

    def gateway(servers, *arguments):
        return serve(*(f"--{protocol}=/app={server.address}" for server in servers), *arguments)

    return gateway
