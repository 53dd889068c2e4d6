"""What only a scripted worker can show."""

import contextlib
import socket
import struct

import pytest

from harness.waiting import LIMIT

BEGIN, END, STDIN, STDOUT, STDERR, GET_VALUES, VALUES = 1, 3, 5, 6, 7, 9, 10
HEADER = struct.Struct(">BBHHBx")


def record(kind, content=b"", padding=0):
    header = HEADER.pack(1, kind, kind != VALUES, len(content), padding)
    return header + content + bytes(padding)


ANSWER = record(STDOUT, b"Status: 200\n\nhello") + record(END, bytes(8))


class Peer:
    """The worker's end of one connection."""

    def __init__(self, connection):
        self.socket = connection
        connection.settimeout(LIMIT)

    def read_record(self):
        """None at the end of the stream."""
        header = self._read(HEADER.size)
        if not header:
            return None
        _, kind, _, size, padding = HEADER.unpack(header)
        return kind, self._read(size + padding)[:size]

    def read_request(self):
        """Returns whether it asks for the connection to be kept."""
        kind, begin = self.read_record()
        assert kind == BEGIN
        for item in iter(self.read_record, (STDIN, b"")):
            assert item, "stdin was not ended"
        return bool(begin[2])

    def _read(self, size):
        data = b""
        while len(data) < size and (more := self.socket.recv(size - len(data))):
            data += more
        return data


@pytest.fixture
def link(serve):
    """Starts a gateway. Gives it, a client of it, and a function that accepts as its worker."""
    with contextlib.ExitStack() as stack:

        def start(*flags):
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            listener.settimeout(LIMIT)
            gateway = serve("--fastcgi", f"127.0.0.1:{listener.getsockname()[1]}", *flags)
            client = stack.enter_context(gateway.connect())
            return gateway, client, lambda: Peer(stack.enter_context(listener.accept()[0]))

        yield start


def answer(worker, reply=ANSWER):
    keeps = worker.read_request()
    worker.socket.sendall(reply)
    return keeps


@pytest.mark.parametrize(
    "reply",
    [
        ANSWER,
        record(STDOUT, b"Sta", 5)
        + record(STDERR, b"aside")
        + record(STDOUT, b"tus: 200\n\nhello", 255)
        + record(STDERR)
        + record(STDOUT)
        + record(END, bytes(8), 3),
    ],
    ids=["no empty stdout", "padded and interleaved"],
)
def test_end_request_ends_the_response_with_the_connection_open(link, reply):
    _, client, accept = link()
    client.send_request("GET", "/")
    assert answer(accept(), reply) is False
    assert client.read_response().text == "hello"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", "does not speak FastCGI"),
        (record(END, bytes(8)), "sent no response head"),
        (record(END, b"\0\0\0\0\2\0\0\0"), "overloaded"),
        (record(STDOUT, b"<html>\n"), "where a header should be"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_reply_is_502_with_its_cause(link, reply, cause):
    gateway, client, accept = link()
    client.send_request("GET", "/")
    answer(accept(), reply)
    assert client.read_response().status == 502
    gateway.wait_for_log(rf"127.0.0.1:\d+: .*{cause}")


def test_connections_turns_reuse_on(link):
    _, client, accept = link("--connections", 1)
    client.send_request("GET", "/")
    worker = accept()
    # An answer that is late, as on a loaded machine, costs the connection but not the reuse.
    for _ in range(20):
        assert answer(worker) is True
        assert client.read_response().text == "hello"
        assert worker.read_record()[0] == GET_VALUES
        worker.socket.sendall(record(VALUES))
        client.send_request("GET", "/")
        if worker.socket.recv(1, socket.MSG_PEEK):
            return
        worker = accept()
    pytest.fail("no connection was used twice")


def test_a_worker_that_ignores_probes_is_still_served(link):
    _, client, accept = link("--connections", 1)
    for _ in range(5):
        client.send_request("GET", "/")
        worker = accept()
        answer(worker)
        assert client.read_response().text == "hello"
        assert {kind for kind, _ in iter(worker.read_record, None)} <= {GET_VALUES}
        worker.socket.close()


def test_a_body_that_a_worker_could_leave_half_read_ends_the_connection(link):
    """On a kept connection, libfcgi would read the rest as the records of another request."""
    _, client, accept = link("--connections", 1)
    client.send_request("POST", "/", bytes(20_000))
    assert answer(accept()) is False


def test_a_streamed_upload_that_is_cut_never_ends_stdin(link):
    _, client, accept = link("--stream-body")
    client.send_request("POST", "/", b"one", {"Content-Length": 6})
    worker = accept()
    assert (STDIN, b"one") in iter(worker.read_record, None)
    client.half_close()
    assert client.read_response().status == 400
    assert worker.read_record() is None
