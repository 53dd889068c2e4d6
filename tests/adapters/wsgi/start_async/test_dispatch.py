import hashlib
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import foregate
from harness.waiting import LIMIT, wait_for

DATA = random.Random(4).randbytes(1_000_000)
SCRIPT = """
    #!/bin/sh
    printf 'Set-Cookie: second=2\\n\\n%s %s %s %s ' "$REQUEST_METHOD" "$PATH_INFO" \\
        "$QUERY_STRING" "$HTTP_X_NOTE"
    sha256sum | cut -c1-64
"""


def report(environ, start_response):
    """Answers as SCRIPT does."""
    start_response("200 OK", [("Set-Cookie", "second=2")])
    names = ("REQUEST_METHOD", "PATH_INFO", "QUERY_STRING", "HTTP_X_NOTE")
    digest = hashlib.sha256(environ["wsgi.input"].read()).hexdigest()
    return [" ".join([*(environ.get(name, "") for name in names), digest]).encode()]


@pytest.fixture
def routes(write):
    return [
        foregate.Route("/wsgi", app=report),
        foregate.Route("/cgi", cgi=write("report.sh", SCRIPT)),
        foregate.Route("/internal", app=report, internal=True),
    ]


@pytest.mark.parametrize("target", ["/wsgi", "/cgi", "/internal"])
@pytest.mark.parametrize("size", [0, 20, len(DATA)])
@pytest.mark.parametrize("stream_body", [False, True], ids=["spooled", "streamed"])
def test_the_target_gets_the_request_and_the_client_both_cookies(
    make_site, routes, target, size, stream_body
):
    headers = [("Set-Cookie", "first=1"), ("X-Dropped", "1")]
    site = make_site(routes=routes, headers=headers, stream_body=stream_body)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(site.server.request, "PUT", "/?a=1", DATA[:size], {"X-Note": "hi"})
        visit = site.next_visit()
        site.settle()
        visit.context.dispatch(f"{target}/rest")
        response = answer.result(LIMIT)
    digest = hashlib.sha256(DATA[:size]).hexdigest()
    assert response.text.split() == ["PUT", "/rest", "a=1", "hi", digest]
    assert response.headers.get_all("Set-Cookie") == ["first=1", "second=2"]
    assert "X-Dropped" not in response.headers
    assert visit.wait_for_end() == ["complete"]


@pytest.mark.parametrize("target", ["/wsgi", "/cgi"])
@pytest.mark.parametrize("size", [20, len(DATA)])
@pytest.mark.parametrize(("stream_body", "start"), [(False, 0), (True, 7)])
def test_what_the_view_read_is_lost_only_if_it_was_streamed(
    make_site, routes, target, size, stream_body, start
):
    def view(visit):
        visit.environ["wsgi.input"].read(7)
        visit.context.dispatch(target)

    response = make_site(view, routes=routes, stream_body=stream_body).server.post("/", DATA[:size])
    assert response.text.split()[-1] == hashlib.sha256(DATA[start:size]).hexdigest()


@pytest.mark.parametrize(
    ("target", "seen"),
    [("/wsgi/x?b=2", ["/x", "b=2"]), ("/wsgi/x?", ["/x", ""]), ("/a/../wsgi/%41", ["/A", "a=1"])],
)
def test_the_target_is_read_as_a_clients_would_be(make_site, routes, target, seen):
    site = make_site(lambda visit: visit.context.dispatch(target), routes=routes)
    assert site.server.get("/?a=1").text.split(" ")[1:3] == seen


def test_an_early_dispatch_drops_the_returned_body(make_site):
    site = make_site(lambda visit: visit.context.dispatch("/done") or [b"dropped"])
    assert site.server.get().body == b"done"


def test_a_returned_body_rules_out_a_later_dispatch(make_site):
    visit = make_site(lambda visit: [b"sent"]).park()
    with pytest.raises(RuntimeError, match="the response has begun"):
        visit.context.dispatch("/done")


def test_the_guards_of_the_target_apply(make_site):
    small = foregate.Route("/small", app=report, max_body=2)
    visit = make_site(routes=[small]).park("POST", "/", b"too long")
    visit.context.dispatch("/small")
    assert visit.client.read_response().status == 413
    assert visit.wait_for_end() == ["error", "complete"]


def test_the_target_finds_the_context_with_its_attributes_and_hidden_headers(make_site):
    def result(environ, start_response):
        start_response("200 OK", [])
        return [environ["foregate.context"].result, environ["HTTP_ACCEPT_ENCODING"].encode()]

    site = make_site(routes=[foregate.Route("/result", app=result)])
    visit = site.park(headers={"Accept-Encoding": "gzip"})
    visit.context.result = b"42 "
    visit.context.dispatch("/result")
    assert visit.client.read_response().body == b"42 gzip"


def test_the_target_may_park_the_same_context_again(site):
    first = site.park()
    first.context.dispatch("/again")
    second = site.next_visit()
    assert (second.context, second.environ["PATH_INFO"]) == (first.context, "/again")
    assert first.heard == []
    second.context.write(b"at last")
    second.context.complete()
    assert first.client.read_response().body == b"at last"
    assert first.wait_for_end() == second.wait_for_end() == ["complete"]


def test_the_first_listeners_hear_what_the_target_raises(make_site):
    site = make_site(routes=[foregate.Route("/broken", app=lambda *_: 1 / 0)])
    visit = site.park()
    visit.context.dispatch("/broken")
    assert visit.client.read_response().status == 500
    assert visit.wait_for_end() == ["error", "complete"]
    assert isinstance(visit.context.error, ZeroDivisionError)


def test_the_context_is_closed_while_the_target_answers(make_site, gate):
    def slow(environ, start_response):
        gate.sleep()
        start_response("200 OK", [])
        return [b"slow"]

    visit = make_site(routes=[foregate.Route("/slow", app=slow)]).park()
    visit.context.dispatch("/slow")
    wait_for(lambda: gate.arrivals)
    visit.context.complete()
    with pytest.raises(BrokenPipeError, match="dispatched"):
        visit.context.write(b"late")
    gate.open()
    assert visit.client.read_response().body == b"slow"


def test_a_loop_of_dispatches_ends_in_500(make_site):
    site = make_site(lambda visit: visit.context.dispatch("/"))
    assert site.server.get().status == 500
    assert "dispatches to itself" in site.server.log
