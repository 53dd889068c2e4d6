"""Each ending at each moment: what the client sees, and what the listeners hear."""

from http.client import IncompleteRead, RemoteDisconnected

import pytest

import foregate
from harness.waiting import wait_for

IN_VIEW, PARKED, MID_BODY = MOMENTS = ("in the view", "before the first byte", "mid-body")
each_moment = pytest.mark.parametrize("moment", MOMENTS)


@pytest.fixture
def reach(make_site, gate):
    """Brings a request to a moment. One that is in the view stays there until the gate opens."""

    def reach_moment(moment, then=lambda: None, **options):
        def view(visit):
            if moment == IN_VIEW:
                gate.sleep()
                then()
            elif moment == MID_BODY:
                visit.context.write(b"first")

        site = make_site(view, **options)
        visit = site.enter() if moment == IN_VIEW else site.park()
        if moment == MID_BODY:
            visit.response = visit.client.read_head()
            assert visit.response.read(5) == b"first"
        return site, visit

    return reach_moment


def assert_fails_with(status, visit, moment):
    if moment == MID_BODY:
        with pytest.raises(IncompleteRead):
            visit.response.read()
    else:
        assert visit.client.read_response().status == status


def assert_is_over(context):
    context.complete()
    assert not context.is_ready()
    with pytest.raises(BrokenPipeError):
        context.write(b"late")
    with pytest.raises(BrokenPipeError):
        context.dispatch("/done")
    with pytest.raises(BrokenPipeError):
        context.start_response("200 OK", [])
    with pytest.raises(BrokenPipeError):
        context.input.read()


@each_moment
def test_complete_ends_the_response(reach, gate, moment):
    site, visit = reach(moment)
    visit.context.write(b"last")
    visit.context.complete()
    gate.open()
    response = visit.response if moment == MID_BODY else visit.client.read_head()
    assert (response.status, response.read()) == (200, b"last")
    assert (visit.wait_for_end(), visit.context.error) == (["complete"], None)
    assert_is_over(visit.context)
    assert site.server.log == ""


@pytest.mark.parametrize("moment", [IN_VIEW, PARKED])
def test_dispatch_has_another_route_answer(reach, gate, moment):
    _, visit = reach(moment)
    visit.context.dispatch("/done")
    gate.open()
    response = visit.client.read_response()
    assert (response.status, response.body) == (201, b"done")
    assert (visit.wait_for_end(), visit.context.error) == (["complete"], None)
    assert_is_over(visit.context)


def test_dispatch_mid_body_raises_and_the_response_goes_on(reach):
    _, visit = reach(MID_BODY)
    with pytest.raises(RuntimeError, match="the response has begun"):
        visit.context.dispatch("/done")
    visit.context.write(b"last")
    visit.context.complete()
    assert (visit.response.read(), visit.wait_for_end()) == (b"last", ["complete"])


@each_moment
def test_a_timeout_that_nobody_answers_is_a_failure_but_no_error(reach, gate, moment):
    site, visit = reach(moment, timeout=0.01)
    gate.open()
    assert_fails_with(500, visit, moment)
    assert (visit.wait_for_end(), visit.context.error) == (["timeout", "complete"], None)
    assert_is_over(visit.context)
    site.server.wait_for_log("GET /: the timeout of start_async passed")


@each_moment
def test_a_reset_is_an_error(reach, gate, moment):
    site, visit = reach(moment)
    visit.client.reset()
    gate.open()
    assert visit.wait_for_end() == ["error", "complete"]
    assert isinstance(visit.context.error, ConnectionResetError)
    assert_is_over(visit.context)
    assert site.server.log == ""


@each_moment
def test_a_half_close_is_a_disconnect(reach, gate, moment):
    _, visit = reach(moment)
    visit.client.half_close()
    gate.open()
    with pytest.raises(IncompleteRead if moment == MID_BODY else RemoteDisconnected):
        visit.response.read() if moment == MID_BODY else visit.client.read_head()
    assert visit.wait_for_end() == ["error", "complete"]
    assert isinstance(visit.context.error, ConnectionResetError)
    assert_is_over(visit.context)


@each_moment
def test_an_exception_fails_the_response_and_becomes_the_error(reach, gate, moment):
    error = LookupError("no such thing")

    def fail(*_):
        raise error

    site, visit = reach(moment, then=fail)
    if moment != IN_VIEW:
        visit.context.set_write_listener(fail)
    gate.open()
    assert_fails_with(500, visit, moment)
    assert (visit.wait_for_end(), visit.context.error) == (["error", "complete"], error)
    assert_is_over(visit.context)
    assert site.server.log.count("LookupError: no such thing") == 1


@pytest.mark.parametrize("moment", [PARKED, MID_BODY])
def test_a_shutdown_is_an_error_at_graceful_timeout(reach, moment):
    site, visit = reach(moment, graceful_timeout=0.05)
    site.server.close()
    assert_fails_with(503, visit, moment)
    assert visit.wait_for_end() == ["error", "complete"]
    assert isinstance(visit.context.error, ConnectionAbortedError)
    assert str(visit.context.error).startswith("503 ")
    assert_is_over(visit.context)


def test_a_view_that_outlives_its_server_still_hears_the_end(reach, gate):
    site, visit = reach(IN_VIEW, graceful_timeout=0.05)
    site.server.close()
    assert visit.client.read_to_end().startswith(b"HTTP/1.1 503")
    assert visit.heard == []
    gate.open()
    assert visit.wait_for_end() == ["error", "complete"]
    assert isinstance(visit.context.error, ConnectionAbortedError)
    assert_is_over(visit.context)


def test_a_view_that_is_stuck_past_the_routes_timeout_hears_of_the_504(host, gate):
    contexts = []

    def app(environ, start_response):
        gate.sleep()
        foregate.start_async(environ).add_listener(on_complete=contexts.append)
        start_response("200 OK", [])
        return []

    server = host(app, timeout=0.05)
    assert server.get().status == 504
    gate.open()
    assert isinstance(wait_for(lambda: contexts)[0].error, ConnectionAbortedError)


@pytest.mark.parametrize("status", ["302 Found", "404 Not Found", "500 Internal Server Error"])
def test_a_status_of_300_or_more_ends_the_response_at_once(make_site, status):
    def view(visit):
        visit.context.write(b"dropped")
        return [b"whole"]

    visit = make_site(
        view, status=status, headers=[("Content-Length", "5"), ("ETag", '"a"')]
    ).enter()
    response = visit.client.read_response()
    assert (response.status, response.body) == (int(status[:3]), b"whole")
    assert response.headers["ETag"] == '"a"'
    assert (visit.wait_for_end(), visit.context.error) == (["complete"], None)


def test_head_ends_at_once_and_claims_no_length(make_site):
    visit = make_site(headers=[("Content-Length", "0")]).enter("HEAD")
    response = visit.client.read_response("HEAD")
    assert (response.status, response.headers["Content-Length"]) == (200, None)
    assert visit.wait_for_end() == ["complete"]
    assert visit.client.request("GET", "/done").body == b"done"


def test_a_returned_body_that_raises_cuts_the_response(make_site, gate):
    def view(visit):
        yield b"first"
        gate.sleep()
        raise LookupError

    visit = make_site(view).enter()
    response = visit.client.read_head()
    gate.open()
    with pytest.raises(IncompleteRead):
        response.read()
    assert visit.wait_for_end() == ["error", "complete"]
    assert isinstance(visit.context.error, LookupError)


@pytest.mark.parametrize("ending", [lambda c: c.complete(), lambda c: c.dispatch("/done")])
def test_an_exception_in_the_view_beats_an_early_ending(make_site, ending):
    def view(visit):
        ending(visit.context)
        raise LookupError

    visit = make_site(view).enter()
    assert visit.client.read_response().status == 500
    assert visit.wait_for_end() == ["error", "complete"]
