"""A mistake raises an error that says so, and leaves the request as it was."""

import flask
import pytest

import foregate
from harness.waiting import wait_for


def assert_still_works(visit):
    visit.context.complete()
    assert (visit.client.read_response().status, visit.wait_for_end()) == (200, ["complete"])


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda c: c.write("text"), TypeError, "must be bytes, not str"),
        (lambda c: c.write(None), TypeError, "must be bytes, not NoneType"),
        (lambda c: c.dispatch("done"), ValueError, "a path from the root"),
        (lambda c: c.dispatch("/a\r\nb"), ValueError, "control character"),
        (lambda c: c.dispatch("/%zz"), ValueError, "cannot dispatch"),
        (lambda c: c.dispatch(None), TypeError, "dispatch"),
        (lambda c: c.start_response(404, []), TypeError, "the status must be str"),
        (lambda c: c.start_response("OK", []), ValueError, "status"),
        (lambda c: c.start_response("200 OK", [("A", "b\r\nC: d")]), ValueError, "A"),
        (lambda c: c.start_response("200 OK", {"A": "b"}), TypeError, "list of"),
        (lambda c: c.add_listener(on_complete=1), TypeError, "add_listener"),
        (lambda c: c.add_listener(print), TypeError, "add_listener"),
        (lambda c: c.set_write_listener(None), TypeError, "set_write_listener"),
    ],
)
def test_wrong_arguments(site, mistake, error, message):
    visit = site.park()
    with pytest.raises(error, match=message):
        mistake(visit.context)
    assert_still_works(visit)


@pytest.mark.parametrize(
    ("timeout", "error"), [(-1, ValueError), (float("nan"), ValueError), ("1s", TypeError)]
)
def test_a_wrong_timeout_starts_nothing(host_view, timeout, error):
    def view(environ):
        with pytest.raises(error):
            foregate.start_async(environ, timeout)
        return [b"plain"]

    assert host_view(view).get().body == b"plain"


def test_starting_twice(make_site, gate):
    visit = make_site(lambda visit: gate.sleep()).enter()
    with pytest.raises(RuntimeError, match="already been called"):
        foregate.start_async(visit.environ)
    gate.open()
    assert_still_works(visit)


def test_starting_after_the_view(host_view):
    kept = []
    server = host_view(lambda environ: kept.append(environ) or [])
    assert server.get().status == 200
    with pytest.raises(RuntimeError, match="after the view's end"):
        foregate.start_async(kept[0])


def test_starting_with_a_request_object_or_a_test_client():
    with flask.Flask(__name__).test_request_context():
        with pytest.raises(TypeError, match=r"such as request\.environ"):
            foregate.start_async(flask.request)
        with pytest.raises(RuntimeError, match="another server or a test client"):
            foregate.start_async(flask.request.environ)


def test_a_context_cannot_be_made_by_hand():
    with pytest.raises(TypeError):
        foregate.AsyncContext()


def test_replacing_a_head_that_has_gone(site):
    visit = site.park()
    visit.context.write(b"")
    with pytest.raises(RuntimeError, match="the response has begun"):
        visit.context.start_response("404 Not Found", [])
    assert_still_works(visit)


@pytest.mark.parametrize("setter", ["set_read_listener", "set_write_listener"])
def test_a_second_read_or_write_listener(site, setter):
    visit = site.park()
    getattr(visit.context, setter)(id)
    with pytest.raises(RuntimeError, match="already has a"):
        getattr(visit.context, setter)(id)
    assert_still_works(visit)


def test_writing_while_not_ready(make_site, gate):
    visit = make_site(lambda visit: gate.sleep()).enter()
    visit.context.set_write_listener(id)
    while visit.context.is_ready():
        visit.context.write(bytes(10_000))
    with pytest.raises(RuntimeError, match="wait for on_write_possible"):
        visit.context.write(b"more")
    gate.open()
    assert_still_works(visit)


def test_the_views_own_write_after_its_return(host):
    kept = []

    def app(environ, start_response):
        context = foregate.start_async(environ)
        write = start_response("200 OK", [])
        write(b"in the view")
        context.set_write_listener(lambda _: kept.append(write))
        return []

    with host(app).connect() as client:
        client.send_request("GET", "/")
        assert client.read_head().read(11) == b"in the view"
        with pytest.raises(BrokenPipeError):
            wait_for(lambda: kept)[0](b"after it")
