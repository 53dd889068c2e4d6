"""The head and the body of an async response."""

import hashlib
import random
import threading
from http.client import IncompleteRead

import pytest

import foregate
from harness.waiting import wait_for

MIB = 1 << 20


def test_the_returned_body_is_read_and_closed_before_early_writes_follow_it(make_site):
    threads = []

    class Body:
        def __iter__(self):
            return iter([b"one ", b"two "])

        def close(self):
            threads.append(threading.get_ident())

    def view(visit):
        threads.append(threading.get_ident())
        visit.context.write(b"early")
        return Body()

    visit = make_site(view, threads=4).enter()
    assert visit.client.read_head().read(13) == b"one two early"
    assert threads == [threads[0]] * 2
    assert visit.heard == []


def test_a_returned_file_begins_the_response(make_site, write):
    path = write("start.txt", "from a file, ")
    visit = make_site(lambda visit: visit.environ["wsgi.file_wrapper"](path.open("rb"))).park()
    visit.context.write(b"and on")
    visit.context.complete()
    assert visit.client.read_response().body == b"from a file, and on"


def test_start_async_may_come_after_the_first_bytes(host):
    def app(environ, start_response):
        start_response("200 OK", [])
        yield b"one "
        context = foregate.start_async(environ)
        context.write(b"three")
        context.complete()
        yield b"two "

    assert host(app).get().body == b"one two three"


def test_each_write_reaches_the_client_by_itself(site):
    visit = site.park()
    visit.context.write(b"")
    response = visit.client.read_head()
    for piece in (b"bytes", bytearray(b"array"), memoryview(b"a view")):
        visit.context.write(piece)
        assert response.read(len(piece)) == piece


def test_the_head_loses_its_length_and_validators(make_site):
    lost = {"Content-Length": "0", "ETag": '"a"', "Last-Modified": "Mon, 04 Jan 2027 00:00:00 GMT"}
    visit = make_site(headers=[*lost.items(), ("X-Kept", "yes")]).park()
    visit.context.write(b"more")
    headers = visit.client.read_head().headers
    assert ([name for name in lost if name in headers], headers["X-Kept"]) == ([], "yes")


@pytest.mark.parametrize("in_view", [True, False])
def test_start_response_replaces_the_whole_head(make_site, in_view):
    def replace(visit):
        visit.context.start_response("500 Oops", [])
        visit.context.start_response("404 Gone Away", [("X-New", "1"), ("ETag", '"b"')])

    site = make_site(replace if in_view else lambda visit: None, headers=[("X-Old", "1")])
    visit = site.park()
    if not in_view:
        replace(visit)
    visit.context.write(b"no")
    visit.context.complete()
    response = visit.client.read_response()
    assert (response.status, response.reason, response.body) == (404, "Gone Away", b"no")
    assert [response.headers[name] for name in ("X-Old", "X-New", "ETag")] == [None, "1", '"b"']


def test_a_declared_length_that_is_reached_ends_the_request(site):
    visit = site.park()
    visit.context.start_response("200 OK", [("Content-Length", "4")])
    visit.context.write(b"four")
    assert (visit.client.read_response().body, visit.wait_for_end()) == (b"four", ["complete"])


def test_completing_short_of_a_declared_length_is_a_cut(site):
    visit = site.park()
    visit.context.start_response("200 OK", [("Content-Length", "4")])
    visit.context.write(b"fo")
    visit.context.complete()
    with pytest.raises(IncompleteRead):
        visit.client.read_response()
    assert visit.wait_for_end() == ["error", "complete"]


def test_negotiation_is_hidden_also_from_middleware_that_copied_environ(host):
    seen = []

    def app(environ, start_response):
        copy = dict(environ)
        foregate.start_async(copy).complete()
        seen.extend({key for key in each if key.startswith("HTTP_")} for each in (environ, copy))
        start_response("200 OK", [])
        return []

    host(app).get("/", {"Accept-Encoding": "gzip", "If-None-Match": "*", "If-Range": "a"})
    assert seen == [{"HTTP_HOST"}] * 2


def test_a_content_encoding_is_a_logged_500(make_site):
    site = make_site(headers=[("Content-Encoding", "gzip")])
    visit = site.enter()
    assert visit.client.read_response().status == 500
    assert visit.wait_for_end() == ["error", "complete"]
    assert "keep this view out of compression" in site.server.log


def test_writes_need_no_thread_of_the_servers(make_site, gate):
    site = make_site(lambda visit: gate.sleep() if visit.environ["PATH_INFO"] == "/hog" else None)
    visit = site.park()
    site.enter("GET", "/hog")
    visit.context.write(b"while the only thread is taken")
    visit.context.complete()
    assert visit.client.read_response().body == b"while the only thread is taken"


def test_writes_in_the_view_never_wait(make_site):
    def view(visit):
        for _ in range(90):
            visit.context.write(bytes(MIB))
        visit.context.complete()

    assert len(make_site(view).park().client.read_response().body) == 90 * MIB


class Writer(threading.Thread):
    """Writes twice the spool's allowance."""

    def __init__(self, context):
        super().__init__(daemon=True)
        self.context, self.count, self.error = context, 0, None
        self.start()

    def run(self):
        try:
            while self.count < 128:
                self.context.write(bytes([self.count]) * MIB)
                self.count += 1
            self.context.complete()
        except BrokenPipeError as error:
            self.error = error


def test_a_write_waits_only_past_the_allowance(site):
    visit = site.park()
    writer = Writer(visit.context)
    wait_for(lambda: writer.count >= 63, "the allowance to fill")
    site.settle()
    response = visit.client.read_head()
    for index in range(128):
        assert writer.count < index + 100
        assert response.read(MIB) == bytes([index]) * MIB
    assert (response.read(), visit.wait_for_end()) == (b"", ["complete"])


@pytest.mark.parametrize("ending", ["reset", "shutdown"])
def test_the_end_frees_a_write_that_waits(make_site, ending):
    site = make_site(graceful_timeout=0.05)
    visit = site.park()
    writer = Writer(visit.context)
    wait_for(lambda: writer.count >= 63, "the allowance to fill")
    visit.client.reset() if ending == "reset" else site.server.close()
    assert isinstance(wait_for(lambda: writer.error), BrokenPipeError)
    assert visit.wait_for_end() == ["error", "complete"]


def test_a_write_listener_is_called_once_and_then_only_after_a_refusal(site):
    visit, calls = site.park(), []
    visit.context.set_write_listener(on_write_possible=calls.append)
    wait_for(lambda: calls)
    assert visit.context.is_ready()
    visit.context.write(b"a little")
    assert visit.client.read_head().read(8) == b"a little"
    site.settle()
    assert calls == [visit.context]


def test_a_write_listener_goes_at_the_clients_pace(make_site):
    piece, count = random.Random(1).randbytes(MIB // 16), 16 * 40
    left, events = [count], []

    def pump(context):
        events.append("call")
        while context.is_ready():
            if left[0] == 0:
                return context.complete()
            context.write(piece)
            left[0] -= 1
        return events.append("refusal")

    site = make_site(lambda visit: visit.context.set_write_listener(pump))
    visit = site.park()
    wait_for(lambda: "refusal" in events)
    site.settle()
    assert left[0] > 0
    body = visit.client.read_response().body
    assert hashlib.sha256(body).digest() == hashlib.sha256(piece * count).digest()
    assert events == ["call", "refusal"] * (len(events) // 2) + ["call"]
