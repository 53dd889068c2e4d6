"""Parked requests when their process stops."""

import os
import re
import signal
import subprocess
import sys
from http.client import IncompleteRead

import pytest

from harness.waiting import LIMIT

APP = """
    import os
    import threading

    import foregate

    def say(*words):
        os.write(2, " ".join(map(str, words)).encode() + b"\\n")

    def complete_on_request(context):
        open("go").close()  # A FIFO.
        context.write(b"in time")
        context.complete()

    def application(environ, start_response):
        path = environ["PATH_INFO"]
        context = foregate.start_async(environ, timeout=0)
        context.add_listener(
            on_error=lambda context: say("heard", path, type(context.error).__name__),
            on_complete=lambda context: say("heard", path, "complete"),
        )
        context.set_write_listener(lambda context: say("parked", path))
        if path == "/finishing":
            threading.Thread(target=complete_on_request, args=[context], daemon=True).start()
        start_response("200 OK", [])
        return [b"first"] if path == "/begun" else []
"""

each_pool = pytest.mark.parametrize("threads", [1, 4])


@pytest.fixture
def start(serve, write):
    write("parking.py", APP)
    return lambda threads, *flags: serve("parking", "--threads", threads, *flags)


def park(server, client, path):
    client.send_request("GET", path)
    server.wait_for_log(f"parked {path}")


def heard(server, path):
    return re.findall(rf"heard {path} (\w+)", server.log)


@each_pool
def test_term_fails_them_at_graceful_timeout(start, threads):
    server = start(threads, "--graceful-timeout", 0.1)
    with server.connect() as silent, server.connect() as begun:
        park(server, silent, "/silent")
        park(server, begun, "/begun")
        assert server.stop() == 0
        assert silent.read_response().status == 503
        with pytest.raises(IncompleteRead):
            begun.read_response()
    for path in ("/silent", "/begun"):
        assert heard(server, path) == ["ConnectionAbortedError", "complete"]


@each_pool
def test_term_waits_for_one_that_completes(start, threads, tmp_path):
    os.mkfifo(tmp_path / "go")
    server = start(threads, "--graceful-timeout", 10 * LIMIT)
    with server.connect() as client:
        park(server, client, "/finishing")
        server.process.terminate()
        server.wait_for_log("finishing the requests")
        (tmp_path / "go").write_text("")
        assert client.read_response().body == b"in time"
    assert server.process.wait(LIMIT) == 0
    assert heard(server, "/finishing") == ["complete"]


@each_pool
def test_int_ends_them_at_once(start, threads):
    server = start(threads, "--graceful-timeout", 10 * LIMIT)
    with server.connect() as silent, server.connect() as begun:
        park(server, silent, "/silent")
        park(server, begun, "/begun")
        assert server.stop(signal.SIGINT) == 0
        assert silent.read_to_end()[:12] in (b"", b"HTTP/1.1 503")
        with pytest.raises(IncompleteRead):
            begun.read_response()
    for path in ("/silent", "/begun"):
        assert heard(server, path) == ["ConnectionAbortedError", "complete"]


def test_a_program_that_exits_with_its_server_running_ends_them(write, tmp_path):
    write("parking.py", APP)
    program = """if True:
        import urllib.request, foregate, parking
        server = foregate.Server(parking.application, bind="127.0.0.1:0", graceful_timeout=0.1)
        response = urllib.request.urlopen(server.start().url + "/begun")
    """
    ended = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, timeout=LIMIT
    )
    assert (ended.returncode, ended.stderr.count(b"heard /begun complete")) == (0, 1)
