"""context.input, with a read listener and without."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.waiting import LIMIT, wait_for

DATA = random.Random(3).randbytes(1_000_000)
CHUNKED = {"Transfer-Encoding": "chunked"}

each_mode = pytest.mark.parametrize("stream_body", [False, True], ids=["spooled", "streamed"])
each_size = pytest.mark.parametrize("size", [20, len(DATA)])


def echo(context):
    """Answers with the body, once it has all been read."""
    pieces = []

    def read(context):
        while context.input.is_ready():
            pieces.append(context.input.read(50_000))

    def answer(context):
        assert context.input.is_finished()
        context.write(b"".join(pieces))
        context.complete()

    context.set_read_listener(on_data_available=read, on_all_data_read=answer)


def post(site, body):
    """From another thread, because a streamed body is taken only as it is read."""
    pool = ThreadPoolExecutor()
    response = pool.submit(site.server.post, "/", body)
    pool.shutdown(wait=False)
    return response


@each_mode
@pytest.mark.parametrize("size", [0, 20, len(DATA)])
def test_a_listener_reads_the_whole_body(make_site, stream_body, size):
    site = make_site(lambda visit: echo(visit.context), stream_body=stream_body)
    assert site.server.post("/", DATA[:size]).body == DATA[:size]


@each_mode
@each_size
def test_a_listener_continues_where_the_view_stopped(make_site, stream_body, size):
    def view(visit):
        echo(visit.context)
        return [visit.environ["wsgi.input"].read(7), b"|"]

    response = make_site(view, stream_body=stream_body).server.post("/", DATA[:size])
    assert response.body == DATA[:7] + b"|" + DATA[7:size]


@each_mode
@each_size
def test_without_a_listener_it_reads_as_a_file_does(make_site, stream_body, size):
    site = make_site(
        lambda visit: visit.environ["wsgi.input"].read(7) and None, stream_body=stream_body
    )
    response = post(site, DATA[:size])
    context = site.next_visit().context
    site.settle()
    assert (context.input.read(0), context.input.read(5)) == (b"", DATA[7:12])
    assert not context.input.is_finished()
    assert context.input.read() == DATA[12:size]
    assert (context.input.read(None), context.input.is_finished()) == (b"", True)
    context.complete()
    assert response.result(LIMIT).status == 200


@each_mode
@each_size
def test_a_read_before_the_view_returns_continues_too(make_site, stream_body, size):
    def view(visit):
        start = visit.environ["wsgi.input"].read(7)
        return [start, b"|", visit.context.input.read(5), b"|"]

    site = make_site(view, stream_body=stream_body)
    response = post(site, DATA[:size])
    context = site.next_visit().context
    site.settle()
    context.write(context.input.read())
    context.complete()
    assert response.result(LIMIT).body == b"|".join([DATA[:7], DATA[7:12], DATA[12:size]])


def test_a_thread_may_wait_for_the_body_while_the_view_returns(make_site, gate):
    def view(visit):
        start = visit.environ["wsgi.input"].read(2)
        gate.sleep()
        return [start]

    visit = make_site(view, stream_body=True).enter("POST", "/", b"abcd", {"Content-Length": 6})
    gate.wait_for_arrivals()
    assert visit.context.input.read(1) == b"c"
    with ThreadPoolExecutor() as pool:
        rest = pool.submit(visit.context.input.read)
        gate.open()
        assert visit.client.read_head().read(2) == b"ab"
        visit.client.send(b"ef")
        assert rest.result(LIMIT) == b"def"


def test_data_is_announced_once_and_then_only_after_a_refusal(make_site):
    site, calls = make_site(stream_body=True), []
    visit = site.park("POST", "/", b"2\r\nab\r\n", CHUNKED)
    source = visit.context.input
    visit.context.set_read_listener(lambda _: calls.append("data"), lambda _: calls.append("end"))
    wait_for(lambda: calls)
    assert (source.is_ready(), source.read(1), source.read()) == (True, b"a", b"b")
    site.settle()
    assert calls == ["data"]

    assert not source.is_ready()
    with pytest.raises(RuntimeError, match="wait for on_data_available"):
        source.read()
    visit.client.send(b"1\r\nc\r\n0\r\n\r\n")
    wait_for(lambda: len(calls) == 2)
    site.settle()
    assert (calls, source.read()) == (["data", "data"], b"c")
    wait_for(lambda: calls == ["data", "data", "end"])


def test_a_client_that_expects_100_continue_gets_it(make_site):
    site = make_site(lambda visit: echo(visit.context), stream_body=True)
    client = site.enter("POST", "/", None, {"Content-Length": 2, "Expect": "100-continue"}).client
    assert client.reader.readline() + client.reader.readline() == b"HTTP/1.1 100 Continue\r\n\r\n"
    client.send(b"ok")
    assert client.read_response().body == b"ok"


@pytest.mark.parametrize("leave", ["reset", "half_close"])
def test_an_upload_that_is_cut_short_is_an_error_and_never_the_end(make_site, leave):
    site = make_site(lambda visit: echo(visit.context), stream_body=True)
    visit = site.park("POST", "/", b"abc", {"Content-Length": 9})
    getattr(visit.client, leave)()
    assert visit.wait_for_end() == ["error", "complete"]
    assert isinstance(visit.context.error, ConnectionError)


def test_a_read_that_waits_raises_when_the_client_leaves(make_site):
    visit = make_site(stream_body=True).park("POST", "/", b"abc", {"Content-Length": 9})
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(visit.context.input.read)
        visit.client.reset()
        assert isinstance(reading.exception(LIMIT), BrokenPipeError)


@pytest.mark.parametrize(("body", "status"), [(b"zz\r\n", 400), (b"9\r\n123456789\r\n", 413)])
def test_a_bad_body_is_refused_and_is_the_error(make_site, body, status):
    site = make_site(lambda visit: echo(visit.context), stream_body=True, max_body=5)
    visit = site.park("POST", "/", b"", CHUNKED)
    visit.client.send(body)
    assert visit.client.read_response().status == status
    assert visit.wait_for_end() == ["error", "complete"]
    assert str(visit.context.error).startswith(f"{status} ")


@pytest.mark.parametrize("event", ["on_data_available", "on_all_data_read"])
def test_a_read_listener_that_raises_fails_the_request(site, event):
    visit = site.park("POST", "/", b"abc")
    listeners = {"on_data_available": lambda context: context.input.read(), event: lambda _: 1 / 0}
    visit.context.set_read_listener(**listeners)
    assert visit.client.read_response().status == 500
    assert visit.wait_for_end() == ["error", "complete"]
    assert isinstance(visit.context.error, ZeroDivisionError)
