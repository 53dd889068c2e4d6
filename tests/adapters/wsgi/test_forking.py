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


def test_a_fork_that_writes_to_a_context_does_not_disturb_its_worker(serve, write):
    write(
        "parent.py",
        """
        import os
        import foregate

        parked = []

        def application(environ, start_response):
            start_response("200 OK", [])
            if environ["PATH_INFO"] == "/park":
                parked.append(foregate.start_async(environ))
                return [b"first"]
            if (child := os.fork()) == 0:
                parked[0].write(b"lost")
                os._exit(0)
            os.waitpid(child, 0)
            parked[0].complete()
            return [b"done"]
        """,
    )
    server = serve("parent")
    with server.connect() as client:
        client.send_request("GET", "/park", headers={"Connection": "close"})
        client.read_head()
        assert server.get("/fork").text == "done"
        assert client.read_to_end() == b"5\r\nfirst\r\n0\r\n\r\n"
