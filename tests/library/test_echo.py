"""examples/cpp/echo, which needs no Python."""

import hashlib
import random
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.gateway import CHECKOUT
from harness.processes import status_of
from library.projects import allow_for_builds, run

pytestmark = allow_for_builds

MIB = 1 << 20


@pytest.fixture
def program(build):
    return build(CHECKOUT / "examples/cpp/echo")


@pytest.fixture
def echo(serve, program):
    return serve("127.0.0.1:0", bind=None, command=[program])


def peak_memory(site):
    (worker,) = site.workers()
    return int(status_of(worker)["VmHWM"].split()[0]) * 1024


def test_bodies_come_back_on_one_connection(echo):
    with echo.connect() as connection:
        for body in (b"first", b"", b"third"):
            response = connection.request("POST", "/", body)
            assert (response.status, response.body) == (200, body)


def test_each_piece_comes_back_before_the_next_is_sent(echo):
    with echo.connect() as connection:
        connection.send_request("POST", "/", b"3\r\none\r\n", {"Transfer-Encoding": "chunked"})
        response = connection.read_head()
        assert response.read(3) == b"one"
        connection.send("3\r\ntwo\r\n")
        assert response.read(3) == b"two"
        connection.send("0\r\n\r\n")
        assert response.read() == b""


def test_a_large_body_passes_through_little_memory(echo):
    pieces = [random.randbytes(MIB + 1)] * 128

    def upload(connection):
        connection.send_request("POST", "/", None, {"Content-Length": sum(map(len, pieces))})
        for piece in pieces:  # The client's time limit is for one send.
            connection.send(piece)

    echo.post("/", b"warm")
    before = peak_memory(echo)
    with echo.connect() as connection, ThreadPoolExecutor() as pool:
        sending = pool.submit(upload, connection)
        echoed = hashlib.file_digest(connection.read_head(), "sha1")
        sending.result()
    assert echoed.digest() == hashlib.sha1(b"".join(pieces)).digest()
    assert peak_memory(echo) - before < 48 * MIB


def test_term_lets_an_upload_finish_and_exits_0(echo):
    with echo.connect() as connection:
        connection.send_request("POST", "/", b"one", {"Content-Length": 6})
        response = connection.read_head()
        echo.process.terminate()
        echo.wait_for_log("finishing the requests that have begun")
        connection.send("two")
        assert response.read() == b"onetwo"
    assert echo.stop() == 0


def test_a_port_in_use_exits_3(program):
    with socket.create_server(("127.0.0.1", 0)) as other:
        output = run(program, f"127.0.0.1:{other.getsockname()[1]}", status=3)
    assert "Address already in use" in output
