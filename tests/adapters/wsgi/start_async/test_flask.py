"""Unmodified Flask, with sessions, Flask-Compress and conditional responses."""

import gzip
import queue

import flask
import flask_compress
import pytest

import foregate
from harness.waiting import LIMIT, wait_for

TEXT = "enough to be worth compressing " * 50


@pytest.fixture
def app():
    app = flask.Flask(__name__)
    app.secret_key = "for tests"
    flask_compress.Compress(app)

    @app.after_request
    def make_conditional(response):
        response.set_etag("always")
        return response.make_conditional(flask.request)

    app.get("/plain", endpoint="plain")(lambda: TEXT)
    return app


@pytest.fixture
def parked(app):
    """Contexts come here once their views have returned."""
    contexts = queue.SimpleQueue()

    @app.route("/park", methods=["GET", "POST"])
    def park():
        flask.session["name"] = flask.request.values.get("name")
        foregate.start_async(flask.request.environ).set_write_listener(contexts.put)
        return TEXT if "begin" in flask.request.args else ""

    return lambda: contexts.get(timeout=LIMIT)


@pytest.mark.parametrize(
    ("target", "start"), [("/park", ""), ("/park?begin", TEXT)], ids=["empty", "begun"]
)
@pytest.mark.parametrize(
    "headers", [{"Accept-Encoding": "gzip"}, {"If-None-Match": '"always"'}], ids=["gzip", "304"]
)
def test_middleware_leaves_an_async_response_alone(host, app, parked, target, start, headers):
    with host(app).connect() as client:
        plain = client.request("GET", "/plain", headers=headers)
        assert plain.status == 304 or gzip.decompress(plain.body).decode() == TEXT
        client.send_request("GET", target, headers=headers)
        context = parked()
        context.write(b"later")
        context.complete()
        response = client.read_response()
    assert (response.status, response.text) == (200, start + "later")
    assert (response.headers["Content-Encoding"], response.headers["ETag"]) == (None, None)
    assert response.headers["Set-Cookie"].startswith("session=")


def test_the_request_is_torn_down_while_the_response_is_open(host, app, parked):
    events = []
    app.teardown_request(lambda error: events.append("request"))
    app.teardown_appcontext(lambda error: events.append("app"))
    with host(app).connect() as client:
        client.send_request("GET", "/park")
        context = parked()
        assert (events, context.is_ready()) == (["request", "app"], True)


def test_a_dispatch_keeps_the_form_and_the_session_cookie_and_is_compressed(host, app, parked):
    app.post("/greet", endpoint="greet")(lambda: TEXT + flask.request.form["name"])
    app.get("/who", endpoint="who")(lambda: flask.session["name"])
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept-Encoding": "gzip"}
    with host(app).connect() as client:
        client.send_request("POST", "/park", b"name=Ada", headers)
        parked().dispatch("/greet")
        response = client.read_response()
        assert gzip.decompress(response.body).decode() == TEXT + "Ada"
        cookie = response.headers["Set-Cookie"].split(";")[0]
        assert client.request("GET", "/who", headers={"Cookie": cookie}).text == "Ada"


@pytest.mark.parametrize(
    ("fail", "status"), [(lambda: flask.abort(403), 403), (lambda: 1 / 0, 500)]
)
def test_flasks_own_error_page_ends_the_response(host, app, fail, status):
    ended = []

    @app.get("/")
    def view():
        foregate.start_async(flask.request.environ, 0).add_listener(on_complete=ended.append)
        return fail()

    response = host(app).get()
    assert (response.status, f"<title>{status} " in response.text) == (status, True)
    assert wait_for(lambda: ended)[0].error is None
