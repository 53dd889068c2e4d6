"""Most apps here run in the test's own process, where a test can see and steer their views."""

import contextlib
import os
import re
import threading

import pytest

import foregate
from harness.gateway import Gateway
from harness.waiting import LIMIT, wait_for


class Embedded(Gateway):
    """A foregate.Server, with the harness's ways to make requests."""

    def __init__(self, routes, log, settings):
        self._log = log
        self._server = foregate.Server(routes, bind="127.0.0.1:0", **settings).start()
        self.url = self._server.url

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    def wait_for_log(self, pattern):
        return wait_for(lambda: re.search(pattern, self.log), f"{pattern!r} in the log")

    def close(self):
        """Returns once every view has."""
        self._server.stop()


class Gate:
    """Keeps views where they are until the test opens it."""

    def __init__(self):
        self.arrivals = []
        self._opened = threading.Event()

    def sleep(self):
        self.arrivals.append(threading.get_ident())
        assert self._opened.wait(2 * LIMIT)

    def burn(self):
        self.arrivals.append(threading.get_ident())
        while not self._opened.is_set():
            pass

    def wait_for_arrivals(self, count=1):
        wait_for(lambda: len(self.arrivals) >= count, f"{count} views at the gate")

    def open(self):
        self._opened.set()


@pytest.fixture
def host(tmp_path):
    """Serves an app or routes in this process, until the test ends."""
    log = tmp_path / "stderr.log"
    with contextlib.ExitStack() as stack:

        def start(routes, **settings):
            if not log.exists():
                stack.enter_context(stderr_to(log))
            return stack.enter_context(Embedded(routes, log, settings))

        yield start


@contextlib.contextmanager
def stderr_to(path):
    original = os.dup(2)
    with path.open("ab") as file:
        os.dup2(file.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
        print(path.read_text(errors="replace"))


@pytest.fixture
def make_gate(host):
    """The gates are opened before `host` waits for its views."""
    gates = []

    def make():
        gates.append(Gate())
        return gates[-1]

    yield make
    for gate in gates:
        gate.open()


@pytest.fixture
def gate(make_gate):
    return make_gate()


@pytest.fixture
def host_view(host):
    """Serves `view(environ)`, which returns the body of a 200."""

    def start(view, headers=(), path="/", **settings):
        def app(environ, start_response):
            start_response("200 OK", list(headers))
            return view(environ)

        return host(foregate.Route(path, app=app), **settings)

    return start
