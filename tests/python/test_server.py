"""foregate.Server and foregate.Route, in the test's own process."""

import gc
import os
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from foregate import AppError, Route, Server, SettingError
from harness.client import Connection
from harness.gateway import CHECKOUT
from harness.processes import children_of, status_of
from harness.waiting import LIMIT, wait_for

ANY_PORT = "127.0.0.1:0"
COUNTER = str(CHECKOUT / "examples/fastcgi/counter.pl")


def saying(make_text):
    def app(environ, start_response):
        start_response("200 OK", [])
        return [str(make_text()).encode()]

    return app


hello = saying(lambda: "hello")


def get(url, target="/"):
    with Connection(url) as connection:
        return connection.request("GET", target).text


def is_refused(url):
    try:
        Connection(url).close()
    except ConnectionError:
        return True
    return False


@pytest.mark.parametrize("served", [hello, Route(app=hello), [Route("/", app=hello)]])
def test_it_serves_until_the_block_ends(served):
    with Server(served, bind=ANY_PORT) as server:
        assert get(server.url) == "hello"
    assert is_refused(server.url)


def test_it_serves_each_address_and_removes_its_socket(tmp_path):
    path = tmp_path / "s"
    with Server(hello, bind=[ANY_PORT, f"unix:{path}"]) as server:
        assert server.urls == [server.url, f"unix:{path}"]
        assert [get(url) for url in server.urls] == ["hello"] * 2
    assert not path.exists()


def test_it_runs_scripts_and_pools_and_leaves_no_process():
    before = children_of(os.getpid())
    routes = [
        Route("/cgi-bin", cgi=CHECKOUT / "examples/cgi/cgi-bin"),
        Route("/counter", pool=[COUNTER], processes=2),
        Route("/", app=hello),
    ]
    with Server(routes, bind=ANY_PORT) as server:
        assert get(server.url, "/cgi-bin/hello.sh").startswith("Hello from CGI")
        assert get(server.url, "/counter").startswith("Hello from FastCGI")
        assert get(server.url) == "hello"
    assert children_of(os.getpid()) == before


def test_it_outlives_the_thread_that_started_it():
    server = Server(Route(pool=[COUNTER], processes=1), bind=ANY_PORT)
    with ThreadPoolExecutor(1) as starter:
        first = starter.submit(lambda: get(server.start().url)).result()
    assert get(server.url) == first.replace("request 1 ", "request 2 ")
    server.stop()


def test_two_serve_at_once_and_one_may_ask_the_other():
    with (
        Server(hello, bind=ANY_PORT, threads=1) as inner,
        Server(saying(lambda: get(inner.url).upper()), bind=ANY_PORT, threads=1) as outer,
    ):
        assert get(outer.url) == "HELLO"


def test_even_one_thread_is_not_the_main_thread():
    app = saying(lambda: f"{os.getpid()} {threading.current_thread() is threading.main_thread()}")
    with Server(app, bind=ANY_PORT, threads=1) as server:
        assert get(server.url) == f"{os.getpid()} False"


@pytest.mark.parametrize("key", ["workers", "user", "group", "chdir", "reload"])
def test_it_refuses_what_needs_a_supervisor(key):
    with pytest.raises(SettingError, match=f"^{key}: "):
        Server(hello, **{key: {"workers": 2, "reload": True}.get(key, "root")})


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Server(), "nothing to serve"),
        (lambda: Server(hello, thread=2), "thread: .* the nearest is threads"),
        (lambda: Server(hello, threads=0), "threads: "),
        (lambda: Server(hello, timeout="soon"), "timeout: "),
        (lambda: Server([Route(app=hello)] * 2), "route"),
        (lambda: Route("/a"), "route /a: it needs exactly one .* has none"),
        (lambda: Route("/a", app=hello, cgi="."), "route /a: .* has app and cgi"),
        (lambda: Route("/a", app=hello, threads=2), "route /a: threads: .* whole server"),
        (lambda: Route("/a", app=hello, processes=2), "processes: it does not apply to app"),
    ],
)
def test_a_mistake_is_named_before_anything_starts(make, message):
    with pytest.raises(SettingError, match=message):
        make()


@pytest.mark.parametrize("served", [[hello], 5, 0])
def test_what_is_neither_an_app_nor_routes_is_a_type_error(served):
    with pytest.raises(TypeError, match="expected a WSGI app or"):
        Server(served)


def test_an_address_in_use_fails_the_start():
    with Server(hello, bind=ANY_PORT) as first:
        with pytest.raises(RuntimeError, match="in use"):
            Server(hello, bind=first.url.removeprefix("http://")).start()
        assert get(first.url) == "hello"


def test_a_file_that_failed_to_load_is_loaded_afresh(write, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    path = write("half_made.py", "application = print; 1 / 0")
    for _ in range(2):
        with pytest.raises(AppError, match="ZeroDivisionError") as raised:
            Server(str(path), bind=ANY_PORT).start()
        assert isinstance(raised.value.__cause__, ZeroDivisionError)


def test_it_starts_once_and_stops_any_number_of_times():
    server = Server(hello, bind=ANY_PORT)
    with pytest.raises(RuntimeError, match="has not started"):
        _ = server.url
    with server, pytest.raises(RuntimeError, match="only once"):
        server.start()
    server.stop()
    with pytest.raises(RuntimeError, match="only once"):
        server.start()


def test_starting_and_stopping_leaves_nothing_behind():
    def held():
        return len(os.listdir("/proc/self/fd")), int(status_of(os.getpid())["Threads"])

    def cycle():
        app = saying(lambda: "again")
        with Server(app, bind=ANY_PORT, io_threads=2) as server:
            assert get(server.url) == "again"
        return weakref.ref(app)

    descriptors, threads = held()
    apps = [cycle() for _ in range(40)]
    gc.collect()
    wait_for(lambda: held()[0] <= descriptors and held()[1] <= threads)
    assert [app() for app in apps] == [None] * 40


def test_stop_refuses_new_clients_and_waits_for_a_view():
    entered, release = threading.Event(), threading.Event()
    server = Server(saying(lambda: entered.set() or release.wait(LIMIT)), bind=ANY_PORT).start()
    with ThreadPoolExecutor() as background:
        answer = background.submit(get, server.url)
        assert entered.wait(LIMIT)
        stopping = background.submit(server.stop)
        wait_for(lambda: is_refused(server.url))
        assert not stopping.done()
        release.set()
        assert answer.result() == "True"


def test_stop_leaves_a_stuck_view_behind_at_graceful_timeout():
    entered, release = threading.Event(), threading.Event()
    app = saying(lambda: entered.set() or release.wait(2 * LIMIT))
    server = Server(app, bind=ANY_PORT, graceful_timeout=0.1).start()
    app = weakref.ref(app)
    with Connection(server.url) as connection:
        connection.send_request("GET", "/")
        assert entered.wait(LIMIT)
        server.stop()
        assert connection.read_to_end() == b""
    assert app() is not None
    release.set()
    wait_for(lambda: app() is None, "the view to return")


def test_a_view_may_stop_its_own_server():
    app = saying(lambda: server.stop() or "goodbye")
    with Server(app, bind=ANY_PORT, graceful_timeout=0) as server:
        assert get(server.url) == "goodbye"
        wait_for(lambda: is_refused(server.url))
