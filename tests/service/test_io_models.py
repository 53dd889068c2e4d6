"""Each I/O model is a setting: it is seen to be in effect, and serves every kind of route."""

import contextlib
import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness.processes import status_of
from harness.waiting import wait_for
from service.pausing import paused

APP = """
    import os, threading
    import foregate

    meeting = threading.Barrier(int(os.environ["THREADS"]))

    def application(environ, start_response):
        start_response("200 OK", [])
        if environ["PATH_INFO"] == "/meet":
            meeting.wait(30)
            return [b"%d %d" % (os.getpid(), threading.get_native_id())]
        body = environ["wsgi.input"].read()
        if environ["PATH_INFO"] == "/plain":
            return [body]
        context = foregate.start_async(environ)
        threading.Thread(target=lambda: (context.write(body), context.complete())).start()
        return []
"""
SCRIPT = """
    #!/bin/sh
    printf 'Content-Type: text/plain\\n\\n'
    exec cat
"""


@dataclass
class Model:
    workers: int = 1
    io_threads: int = 1
    threads: int = 1


MODELS = {
    "one reactor": Model(),
    "a reactor and a pool": Model(threads=4),
    "sub-reactors": Model(io_threads=3, threads=4),
    "many processes": Model(workers=3),
    "all at once": Model(workers=2, io_threads=2, threads=2),
}


@pytest.fixture(params=MODELS)
def model(request):
    return MODELS[request.param]


@pytest.fixture
def site(serve, write, model):
    write("app.py", APP)
    return serve(
        *("app", f"--cgi=/cgi={write('echo.cgi', SCRIPT)}"),
        *("--workers", model.workers, "--io-threads", model.io_threads, "--threads", model.threads),
        env={"THREADS": str(model.threads)},
    )


def threads_named(name, worker):
    threads = map(int, os.listdir(f"/proc/{worker}/task"))
    return {thread for thread in threads if status_of(thread).get("Name") == name}


def loops_of(worker, model):
    def all_named():
        loops = threads_named("foregate-io", worker)
        return len(loops) >= model.io_threads and loops

    return wait_for(all_named, "the loops to start")


@contextlib.contextmanager
def connections_to(worker, site, count):
    """Each has been served once, so that worker holds it."""
    with contextlib.ExitStack() as stack:
        with paused(set(site.workers()) - {worker}):
            connections = [stack.enter_context(site.connect()) for _ in range(count)]
            for connection in connections:
                assert connection.request("OPTIONS", "*").status == 200
        yield connections


def test_it_has_the_processes_and_loops_that_were_asked_for(site, model):
    assert len(site.workers()) == model.workers
    for worker in site.workers():
        assert len(loops_of(worker, model)) == model.io_threads
    assert os.listdir(f"/proc/{site.process.pid}/task") == [str(site.process.pid)]


def test_views_run_side_by_side_on_the_pool_or_else_on_the_main_thread(site, model):
    for worker in site.workers():
        with connections_to(worker, site, 2 * model.threads) as connections:
            for connection in connections:
                connection.send_request("GET", "/meet")
            places = {tuple(map(int, each.read_response().body.split())) for each in connections}
        pool = threads_named("foregate-app", worker)
        assert len(pool) == (model.threads if model.threads > 1 else 0)
        assert places == {(worker, thread) for thread in pool or {worker}}


def test_connections_are_dealt_evenly_to_the_loops(site, model):
    """A loop is known by the bytes that it writes to a script."""
    body = bytes(32768)

    def written(worker, loop):
        lines = Path(f"/proc/{worker}/task/{loop}/io").read_text().splitlines()
        return int(dict(line.split(": ") for line in lines)["wchar"])

    for worker in site.workers():
        with connections_to(worker, site, 2 * model.io_threads) as connections:
            for connection in connections:
                assert connection.request("POST", "/cgi", body).body == body
        served = Counter(written(worker, loop) // len(body) for loop in loops_of(worker, model))
        assert served == {2: model.io_threads}


def test_it_serves_every_kind_of_route_to_many_clients_at_once(site):
    def visit(client):
        with site.connect() as connection:
            for turn, path in enumerate(["/plain", "/async", "/cgi"] * 5):
                body = f"{client} {turn} ".encode() * 1000
                response = connection.request("POST", path, body)
                assert (response.status, response.body) == (200, body)

    with ThreadPoolExecutor(12) as clients:
        list(clients.map(visit, range(24)))
    assert site.stop() == 0
    assert "error" not in site.log
