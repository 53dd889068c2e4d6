import http.client
import itertools
import random
import sys
import threading

import pytest

from harness.waiting import wait_for


class Closing:
    """A body that records the threads that make it and close it."""

    def __init__(self, pieces, closings):
        self._pieces, self._closings = pieces, closings
        self._maker = threading.get_ident()

    def __iter__(self):
        return iter(self._pieces)

    def close(self):
        self._closings.append("same thread" if threading.get_ident() == self._maker else "other")


def failing_after(*pieces):
    yield from pieces
    raise LookupError("no more")


def answering(status, headers, body=(b"body",)):
    def app(environ, start_response):
        start_response(status, headers)
        return body

    return app


def test_the_status_and_headers_arrive_as_given(host):
    headers = [("Set-Cookie", "a=1"), ("X-Name", "caf\xe9"), ("Set-Cookie", "b=2")]
    response = host(answering("299 Quite Fine", headers)).get()
    assert (response.status, response.reason, response.body) == (299, "Quite Fine", b"body")
    assert [field for field in response.headers.items() if field[0] in dict(headers)] == headers
    assert len(response.headers.get_all("Date")) == 1


def test_the_apps_own_framing_is_dropped(host):
    response = host(answering("200 OK", [("Transfer-Encoding", "chunked")])).get()
    assert (response.headers["Transfer-Encoding"], response.body) == (None, b"body")


def test_start_response_may_come_as_late_as_the_first_yield(host):
    def app(environ, start_response):
        start_response("201 Created", [])
        yield b"late"

    response = host(app).get()
    assert (response.status, response.body) == (201, b"late")


def test_exc_info_replaces_a_head_that_only_empty_pieces_have_followed(host):
    def app(environ, start_response):
        start_response("200 OK", [("X-Old", "1"), ("Content-Length", "1")])
        yield b""
        try:
            raise LookupError
        except LookupError:
            start_response("503 Sorry", [("X-New", "1")], sys.exc_info())
        yield b"sorry"

    response = host(app).get()
    assert (response.status, response.body) == (503, b"sorry")
    assert (response.headers["X-Old"], response.headers["X-New"]) == (None, "1")


def test_exc_info_is_raised_again_once_the_head_has_gone(host):
    def app(environ, start_response):
        start_response("200 OK", [])
        yield b"begun"
        try:
            raise LookupError("too late")
        except LookupError:
            start_response("500 Error", [], exc_info=sys.exc_info())
        yield b"sorry"

    server = host(app)
    with pytest.raises(http.client.IncompleteRead) as cut:
        server.get()
    assert cut.value.partial == b"begun"
    assert "LookupError: too late" in server.log


def test_what_is_written_comes_before_what_is_returned(host):
    def app(environ, start_response):
        write = start_response("200 OK", [])
        write(b"one ")
        write(b"two ")
        return [b"three"]

    assert host(app).get().body == b"one two three"


@pytest.mark.parametrize("first", [b"", b"first"])
def test_a_write_reaches_the_client_at_once(host, gate, first):
    def app(environ, start_response):
        start_response("200 OK", [])(first)
        gate.sleep()
        return [b"last"]

    with host(app).connect() as connection:
        connection.send_request("GET", "/")
        response = connection.read_head()
        assert not first or response.read(len(first)) == first
        gate.open()
        assert response.read() == b"last"


@pytest.mark.parametrize("manner", ["sleep", "burn"])
def test_a_piece_reaches_the_client_before_the_next_is_made(host_view, gate, manner):
    def view(environ):
        yield b"first"
        getattr(gate, manner)()
        yield b"last"

    with host_view(view).connect() as connection:
        connection.send_request("GET", "/")
        response = connection.read_head()
        assert response.read(5) == b"first"
        gate.open()
        assert response.read() == b"last"


def test_write_raises_once_the_client_has_left(host):
    errors = []

    def app(environ, start_response):
        write = start_response("200 OK", [])
        try:
            while True:
                write(b"more")
        except OSError as error:
            errors.append(type(error))
            raise

    server = host(app)
    with server.connect() as connection:
        connection.send_request("GET", "/")
        connection.read_head()
        connection.reset()
    server.close()
    assert errors == [BrokenPipeError]
    assert server.log == ""


def test_a_write_that_is_kept_cannot_reach_a_later_response(host):
    writes = []

    def app(environ, start_response):
        writes.append(start_response("200 OK", []))
        if len(writes) == 2:
            with pytest.raises(BrokenPipeError):
                writes[0](b"stale")
        return [b"fresh"]

    with host(app, threads=1).connect() as connection:
        assert [connection.request("GET", "/").body for _ in range(2)] == [b"fresh"] * 2


def test_other_kinds_of_bytes_are_sent(host_view):
    assert host_view(lambda _: [bytearray(b"a"), b"", memoryview(b"b-c")[::2]]).get().body == b"abc"


@pytest.mark.parametrize("method", ["GET", "HEAD"])
@pytest.mark.parametrize("body", [[b"x" * 1_000_000], (b"ab", b"", b"c"), [b"x"] * 5000], ids=len)
def test_a_list_gets_its_length_declared(host_view, method, body):
    response = host_view(lambda _: body).request(method, "/")
    assert response.headers["Content-Length"] == str(sum(map(len, body)))


def test_a_body_left_out_for_head_is_not_declared_empty(host_view):
    assert host_view(lambda _: []).request("HEAD", "/").headers["Content-Length"] is None


@pytest.mark.parametrize(("method", "status"), [("HEAD", 200), ("GET", 204), ("GET", 304)])
def test_an_endless_body_is_dropped_and_closed_where_none_may_be_sent(host, method, status):
    closings = []

    def app(environ, start_response):
        start_response(str(status), [])
        return Closing(itertools.repeat(b"x"), closings)

    with host(app, threads=1).connect() as connection:
        assert [connection.request(method, "/").status for _ in range(2)] == [status] * 2
        wait_for(lambda: closings == ["same thread"] * 2)


def test_no_more_than_the_declared_length_is_sent(host_view):
    server = host_view(lambda _: itertools.repeat(b"abc"), [("Content-Length", "4")], threads=1)
    with server.connect() as connection:
        assert [connection.request("GET", "/").body for _ in range(2)] == [b"abca"] * 2
    server.wait_for_log("sent more than its Content-Length of 4")


def test_less_than_the_declared_length_is_a_visible_cut(host_view):
    server = host_view(lambda _: [b"abc"], [("Content-Length", "4")])
    with pytest.raises(http.client.IncompleteRead):
        server.get()
    server.wait_for_log("sent 3 bytes after a Content-Length of 4")


def test_a_generator_runs_to_its_end_after_the_client_has_everything(host_view, gate):
    ends = []

    def view(environ):
        yield b"all"
        gate.sleep()
        yield b""
        ends.append("reached")

    server = host_view(view, [("Content-Length", "3")])
    assert server.get().body == b"all"
    gate.open()
    server.close()
    assert ends == ["reached"]


@pytest.mark.parametrize(
    "make_pieces",
    [list, lambda: [b"a", b"b"], failing_after, lambda: failing_after(b"a"), lambda: ["text"]],
    ids=["empty", "whole", "fails at once", "fails later", "wrong type"],
)
def test_close_is_called_once_on_the_requests_thread(host_view, make_pieces):
    closings = []
    server = host_view(lambda _: Closing(make_pieces(), closings))
    with server.connect() as connection:
        connection.send("GET / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n")
        connection.read_to_end()
    server.close()
    assert closings == ["same thread"]


@pytest.mark.parametrize("leave", ["reset", "close"])
@pytest.mark.parametrize("size", [1, 1_000_000])
def test_close_is_called_when_the_client_leaves(host_view, leave, size):
    closings = []
    server = host_view(lambda _: Closing(itertools.repeat(b"x" * size), closings))
    with server.connect() as connection:
        connection.send_request("GET", "/")
        connection.read_head()
        getattr(connection, leave)()
    wait_for(lambda: closings)
    server.close()
    assert (closings, server.log) == (["same thread"], "")


def test_close_is_called_after_a_timeout(host_view, gate):
    closings = []
    server = host_view(lambda _: gate.sleep() or Closing([b"late"], closings), timeout=0.1)
    assert server.get().status == 504
    gate.open()
    assert wait_for(lambda: closings) == ["same thread"]


def test_a_slow_or_failing_close_does_not_touch_the_response(host_view, gate):
    class Body(list):
        def close(self):
            gate.sleep()
            raise LookupError("in close")

    server = host_view(lambda _: Body([b"whole"]))
    with server.connect() as connection:
        assert [connection.request("GET", "/").body for _ in range(2)] == [b"whole"] * 2
    gate.open()
    server.wait_for_log("LookupError: in close")


@pytest.mark.parametrize("kind", [LookupError, SystemExit, KeyboardInterrupt, BrokenPipeError])
def test_any_exception_is_a_logged_500_that_costs_no_thread(host_view, kind):
    threads = []

    def view(environ):
        threads.append(threading.get_native_id())
        raise kind("a secret \udcff")

    server = host_view(view, [("X-Unsent", "1")], threads=1)
    with server.connect() as connection:
        for _ in range(2):
            response = connection.request("GET", "/page")
            assert (response.status, response.text) == (500, "500 Internal Server Error\n")
            assert response.headers["X-Unsent"] is None
    assert threads[0] == threads[1]
    server.wait_for_log(rf"(?s)GET /page.*Traceback.*in view.*{kind.__name__}: a secret \\udcff")


def starting_twice(environ, start_response):
    start_response("200 OK", [])
    start_response("200 OK", [])


@pytest.mark.parametrize(
    ("app", "complaint"),
    [
        (lambda environ, start_response: [], "did not call start_response"),
        (lambda environ, start_response: [b"x"], "did not call start_response"),
        (starting_twice, "called again, without exc_info"),
        (answering("200 OK", [], None), "iterable of bytes.* not NoneType"),
        (answering("200 OK", [], b"x"), "iterable of bytes.* not bytes"),
        (answering("200 OK", [], 5), "not iterable"),
        (answering("200 OK", [], ["x"]), "must be bytes, not str"),
        (answering(200, []), "status must be str, not int"),
        (answering("OK", []), "not a final status"),
        (answering("100 Continue", []), "not a final status"),
        (answering("200 OK\r\nX: 1", []), "not a final status"),
        (answering("200 OK", {"ab": "c"}), "list of .name, value. tuples"),
        (answering("200 OK", [("X",)]), "list of .name, value. tuples"),
        (answering("200 OK", [(b"X", "1")]), "name must be str, not bytes"),
        (answering("200 OK", [("X", 1)]), "value must be str, not int"),
        (answering("200 OK", [("X", "\u20ac")]), "only Latin-1"),
        (answering("200 OK", [("X", "1\r\nY: 2")]), "holds a line break"),
        (answering("200 OK", [("X: \xe9", "1")]), "not a token"),
        (answering("200 OK", [("Content-Length", "-1")]), "not one number"),
    ],
)
def test_breaking_the_protocol_is_a_500_with_the_cause_logged(host, app, complaint):
    server = host(app)
    assert server.get().status == 500
    server.wait_for_log(complaint)


@pytest.mark.parametrize("piece_size", [1000, 300_000, 20_000_000])
def test_a_large_body_arrives_intact(host_view, piece_size):
    data = random.randbytes(20_000_000)
    starts = range(0, len(data), piece_size)
    assert host_view(lambda _: (data[i : i + piece_size] for i in starts)).get().body == data


def test_a_client_that_does_not_read_holds_no_thread(host_view):
    data = random.randbytes(20_000_000)
    server = host_view(lambda environ: [data if environ["QUERY_STRING"] else b"small"], threads=1)
    with server.connect() as slow:
        slow.send_request("GET", "/?large")
        response = slow.read_head()
        assert server.get().body == b"small"
        assert response.read() == data


def test_an_app_runs_only_so_far_ahead_of_its_client(host_view):
    made = []

    def view(environ):
        try:
            while len(made) < 200:
                made.append(1)
                yield bytes(2**20)
        finally:
            made.append(0)

    with host_view(view, io_timeout=0.5).connect() as connection:
        connection.send_request("GET", "/")
        wait_for(lambda: 0 in made)
    assert sum(made) < 100
