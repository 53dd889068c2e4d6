"""An app whose children are forks, and outlive the request that made them."""

import pytest

from harness.processes import is_running

APP = """
    import multiprocessing, os
    from concurrent.futures import ProcessPoolExecutor

    executor = ProcessPoolExecutor(1, multiprocessing.get_context("fork"))

    def sockets():
        paths = [f"/proc/self/fd/{fd}" for fd in os.listdir("/proc/self/fd")]
        return sum(os.path.exists(path) and "socket:" in os.readlink(path) for path in paths)

    def application(environ, start_response):
        start_response("200 OK", [])
        task = sockets if environ["PATH_INFO"] == "/sockets" else os.getpid
        yield b"%d" % executor.submit(task).result()
"""


@pytest.fixture
def gateway(serve, write):
    write("forking.py", APP)
    return serve("forking", "--graceful-timeout", 600)


def test_a_fork_has_none_of_our_sockets(gateway):
    with gateway.connect() as client:
        client.send("GET /sockets HTTP/1.0\r\n\r\n")
        assert client.read_to_end().endswith(b"\r\n\r\n0")


def test_term_shuts_an_executor_down(gateway):
    child = int(gateway.get("/").text)
    assert gateway.stop() == 0
    assert not is_running(child)
