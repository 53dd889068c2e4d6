import contextlib
from http.client import IncompleteRead

import pytest

import foregate
from harness.waiting import wait_for


def on_timeout(*listeners):
    def view(visit):
        for listener in listeners:
            visit.context.add_listener(on_timeout=listener)

    return view


@pytest.fixture
def outlast(make_site):
    """Returns once a timeout of so many seconds, begun now, has passed."""
    return lambda seconds: make_site(timeout=seconds).enter().wait_for_end()


def test_a_listener_may_answer_it(make_site):
    def answer(context):
        context.start_response("204 No Content", [])
        context.complete()

    site = make_site(on_timeout(answer), timeout=0.01)
    visit = site.enter()
    assert visit.client.read_response().status == 204
    assert (visit.wait_for_end(), site.server.log) == (["timeout", "complete"], "")


def test_a_listener_may_dispatch(make_site):
    site = make_site(on_timeout(lambda context: context.dispatch("/done")), timeout=0.01)
    assert site.enter().client.read_response().body == b"done"


def test_every_listener_hears_it_in_order_even_after_one_has_completed(make_site):
    order = []
    listeners = [lambda _: order.append(1), lambda c: c.complete(), lambda _: order.append(3)]
    visit = make_site(on_timeout(*listeners), timeout=0.01, threads=4).enter()
    assert visit.client.read_response().status == 200
    assert (visit.wait_for_end(), order) == (["timeout", "complete"], [1, 3])


def test_a_listener_that_only_writes_is_followed_by_a_cut(make_site):
    site = make_site(on_timeout(lambda context: context.write(b"bye")), timeout=0.01)
    with pytest.raises(IncompleteRead) as cut:
        site.enter().client.read_response()
    assert cut.value.partial == b"bye"


def test_writes_do_not_put_it_off(make_site):
    visit = make_site(timeout=0.2).enter()
    with contextlib.suppress(BrokenPipeError):
        wait_for(lambda: visit.context.write(b"."))
    assert visit.wait_for_end() == ["timeout", "complete"]


def test_it_is_counted_from_the_views_return(make_site, gate, outlast):
    visit = make_site(lambda visit: gate.sleep(), timeout=0.01).enter()
    outlast(0.1)
    visit.context.complete()
    gate.open()
    assert (visit.client.read_response().status, visit.wait_for_end()) == (200, ["complete"])


@pytest.mark.parametrize("timeout", [0, None, float("inf")])
def test_no_other_timeout_ends_a_parked_request(host, outlast, timeout):
    contexts = []

    def app(environ, start_response):
        contexts.append(foregate.start_async(environ, timeout))
        start_response("200 OK", [])
        return []

    limits = dict.fromkeys(["timeout", "keep_alive", "head_timeout", "io_timeout"], 1)
    with host(app, **limits).connect() as client:
        client.send_request("GET", "/")
        [context] = wait_for(lambda: contexts)
        outlast(1.3)
        context.complete()
        assert client.read_response().status == 200
