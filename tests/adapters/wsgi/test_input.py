import io
import queue
import random
import threading

import pytest

from harness.waiting import LIMIT

CHUNKED = {"Transfer-Encoding": "chunked"}


def in_chunks(data, size=50_001):
    pieces = [data[start : start + size] for start in range(0, len(data), size)]
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in [*pieces, b""])


def echo(environ):
    return iter(lambda: environ["wsgi.input"].read(70_000), b"")


@pytest.fixture(params=[False, True], ids=["spooled", "streamed"])
def stream_body(request):
    return request.param


@pytest.mark.parametrize("lines", [0, 5, 50_000], ids=["none", "in memory", "on disk"])
@pytest.mark.parametrize(
    "use",
    [
        lambda file: [file.read(), file.read(), file.read(1)],
        lambda file: [file.read(0), file.read(3), file.tell(), file.read(-1), file.tell()],
        lambda file: [file.read(10**7), file.read(None), file.isatty()],
        lambda file: [file.readline(), file.readline(2), file.readline(100), file.readlines()],
        lambda file: [next(file, None), *file, file.readline()],
        lambda file: [file.readinto(space := bytearray(9)), space],
        lambda file: io.TextIOWrapper(file, "ascii").readlines(),
    ],
    ids=["all", "part", "too much", "lines", "iteration", "readinto", "text"],
)
def test_it_reads_as_a_file_does(host_view, stream_body, lines, use):
    data = b"\n".join(b"line %d" % number for number in range(lines))
    results = []
    server = host_view(
        lambda environ: results.append(use(environ["wsgi.input"])) or [], stream_body=stream_body
    )
    assert server.post("/", data).status == 200
    assert results == [use(io.BytesIO(data))]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_body_goes_both_ways(host_view, stream_body, chunked):
    data = random.randbytes(12_000_000)
    arguments = (in_chunks(data), CHUNKED) if chunked else (data,)
    assert host_view(echo, stream_body=stream_body).post("/", *arguments).body == data


def test_a_chunked_body_has_a_length_unless_it_streams(host_view, stream_body):
    def view(environ):
        return [repr((environ.get("CONTENT_LENGTH"), environ["wsgi.input"].read())).encode()]

    response = host_view(view, stream_body=stream_body).post("/", in_chunks(b"abc", 2), CHUNKED)
    assert response.text == repr((None if stream_body else "3", b"abc"))


def test_reading_ends_before_the_next_request(host_view, stream_body):
    with host_view(echo, stream_body=stream_body).connect() as connection:
        post = "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 3\r\n\r\n"
        connection.send(f"{post}one{post}two")
        assert [connection.read_response().body for _ in range(2)] == [b"one", b"two"]


def test_an_app_may_ignore_a_large_body(host_view, stream_body):
    server = host_view(lambda _: [b"ignored"], stream_body=stream_body)
    assert server.post("/", bytes(5_000_000)).body == b"ignored"


def test_a_client_that_expects_100_is_told_to_go_on(host_view, stream_body):
    with host_view(echo, stream_body=stream_body).connect() as connection:
        connection.send_request("POST", "/", None, {"Expect": "100-continue", "Content-Length": 2})
        assert connection.reader.read(25) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.send("hi")
        assert connection.read_response().body == b"hi"


def test_an_unfinished_upload_holds_no_thread_and_never_reaches_the_app(host_view):
    paths = []
    server = host_view(lambda environ: paths.append(environ["PATH_INFO"]) or [], threads=1)
    with server.connect() as slow:
        slow.send_request("POST", "/slow", b"half", {"Content-Length": 8})
        assert server.get("/other").status == 200
        slow.half_close()
        assert slow.read_response().status == 400
    server.close()
    assert paths == ["/other"]


def test_a_streamed_body_is_answered_as_it_arrives(host_view):
    server = host_view(lambda environ: map(bytes.upper, environ["wsgi.input"]), stream_body=True)
    with server.connect() as connection:
        connection.send_request("POST", "/", b"one\n", {"Content-Length": 8})
        response = connection.read_head()
        assert response.read(4) == b"ONE\n"
        connection.send("two\n")
        assert response.read() == b"TWO\n"


@pytest.mark.parametrize(
    ("spoil", "settings", "status"),
    [
        (lambda connection: connection.half_close(), {}, 400),
        (lambda connection: connection.reset(), {}, None),
        (lambda connection: connection.send("not a size\r\n"), {}, 400),
        (lambda connection: connection.send(in_chunks(bytes(99))), {"max_body": 50}, 413),
        (lambda connection: None, {"io_timeout": 1, "timeout": 0.5}, 408),
    ],
    ids=["cut", "reset", "malformed", "too large", "stalled"],
)
def test_a_streamed_body_that_fails_raises_in_the_app(host_view, spoil, settings, status):
    events = queue.Queue()

    def view(environ):
        events.put(environ["wsgi.input"].read(4))
        with pytest.raises(OSError) as raised:
            environ["wsgi.input"].read()
        events.put(raised.type)
        return [b"unsent"]

    with host_view(view, stream_body=True, **settings).connect() as connection:
        connection.send_request("POST", "/", b"4\r\nhalf\r\n", CHUNKED)
        assert events.get(timeout=LIMIT) == b"half"
        spoil(connection)
        assert events.get(timeout=LIMIT) is BrokenPipeError
        assert status is None or connection.read_response().status == status


def test_a_streamed_body_raises_when_it_is_read_after_its_request(host_view):
    kept, errors = [], queue.Queue()

    def read_late():
        try:
            kept[0].read()
        except OSError as error:
            errors.put(type(error))

    server = host_view(lambda environ: kept.append(environ["wsgi.input"]) or [], stream_body=True)
    assert server.post("/", b"unread").status == 200
    threading.Thread(target=read_late, daemon=True).start()
    assert errors.get(timeout=LIMIT) is BrokenPipeError


def test_a_streamed_body_has_no_descriptor(host_view):
    def view(environ):
        with pytest.raises(io.UnsupportedOperation):
            environ["wsgi.input"].fileno()
        return []

    assert host_view(view, stream_body=True).post("/", b"x").status == 200
