"""Pool processes that exit, crash or never start."""

import http.client
import os
import re
import signal

import pytest

from adapters.real_programs import installed
from harness.gateway import run_foregate
from harness.processes import children_of, is_running, status_of
from harness.waiting import wait_for


def test_php_cgi_exits_by_itself_and_no_post_fails_or_runs_twice(serve, page, post_many, layout):
    php = installed("/usr/bin/php-cgi", "php-cgi")
    limit = "-e", "PHP_FCGI_MAX_REQUESTS=10"
    gateway = serve("--pool", f"{php} -n", "--processes", 3, *page, *limit, *layout)
    assert len(post_many(gateway, 200)) >= 20
    assert "error" not in gateway.log


def test_a_clean_exit_is_replaced_at_once(pool):
    gateway = pool(1)
    assert len({gateway.post("/exit", b"x").headers["X-Pid"] for _ in range(10)}) == 10
    assert not re.search(r"starting another in (?!50 ms)", gateway.log)


def test_an_idle_process_that_is_killed_costs_no_request(pool):
    gateway = pool(1)
    pid = int(gateway.get("/").headers["X-Pid"])
    os.kill(pid, signal.SIGKILL)
    wait_for(lambda: not status_of(pid), "the process to be reaped")
    assert gateway.post("/", b"next").text == "next"
    gateway.wait_for_log(f"process {pid} was killed by SIGKILL")


@pytest.mark.parametrize(
    ("method", "status", "count"), [("GET", 200, 2), ("PUT", 200, 2), ("POST", 502, 1)]
)
def test_only_an_idempotent_request_is_sent_again(pool, write, runs, method, status, count):
    write("fuse", "")
    gateway = pool(1)
    response = gateway.request(method, "/crash-once", b"body")
    assert (response.status, response.body == b"body") == (status, status == 200)
    assert gateway.get("/").status == 200
    assert runs() == ["/crash-once"] * count + ["/"]


def test_a_streamed_body_is_not_sent_again(pool, write, runs):
    write("fuse", "")
    assert pool(1, "--stream-body").request("PUT", "/crash-once", b"body").status == 502
    assert runs() == ["/crash-once"]


def test_requests_that_kill_workers_fail_no_other(pool, runs):
    gateway = pool(1)
    assert [gateway.get("/crash").status for _ in range(3)] == [502] * 3
    assert gateway.post("/", b"innocent").text == "innocent"
    assert runs() == ["/crash"] * 6 + ["/"]


def test_a_crash_mid_body_is_a_visible_cut(pool, runs):
    gateway = pool(1)
    with pytest.raises(http.client.IncompleteRead):
        gateway.get("/cut")
    gateway.wait_for_log("closed the connection before END_REQUEST")
    assert runs() == ["/cut"]


def test_crashes_back_off_to_five_seconds_and_the_pool_recovers(serve, write, program):
    write("start", f"#!/bin/sh\n[ -e mended ] && exec {program}\necho no database >&2; exit 1\n")
    gateway = serve("--pool", "./start", "--processes", 1)
    assert gateway.get("/").status == 502
    gateway.wait_for_log("no database(?s:.*)its processes keep failing")
    gateway.wait_for_log("starting another in 5000 ms")
    delays = re.findall(r"exited with status 1; starting another in (\d+) ms", gateway.log)
    assert list(map(int, delays[:8])) == [50, 100, 200, 400, 800, 1600, 3200, 5000]
    write("mended", "")
    wait_for(lambda: gateway.get("/").status == 200, "the pool to recover")


def test_a_program_that_never_accepts_is_502_with_the_mend(serve):
    gateway = serve("--pool", "true", "--processes", 2)
    assert gateway.get("/").status == 502
    gateway.wait_for_log("without serving; it must loop, accepting requests")


@pytest.mark.parametrize(
    ("command", "status", "complaint"),
    [
        ("gone", 2, 'no program "gone" is on PATH'),
        ("./plain", 3, "no run bit"),
        ("./dos", 3, "carriage return"),
    ],
)
def test_a_program_that_cannot_start_fails_the_start(write, tmp_path, command, status, complaint):
    write("plain", "text")
    write("dos", b"#!/bin/sh\r\n")
    result = run_foregate("--bind", "127.0.0.1:0", "--pool", command, cwd=tmp_path)
    assert result.returncode == status
    assert complaint in result.stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_the_pool_ends_with_the_supervisor(pool, number):
    gateway = pool(2)
    assert gateway.get("/").status == 200
    children = children_of(gateway.process.pid)
    gateway.stop(number)
    wait_for(lambda: not any(map(is_running, children)), "the pool to end")


def test_term_lets_a_request_finish(pool, holding):
    gateway = pool(1)
    with holding(gateway):
        gateway.process.terminate()
        gateway.wait_for_log("finishing the requests")
    assert gateway.process.wait() == 0


def test_a_dead_gateway_worker_pins_no_process(pool):
    gateway = pool(1)
    assert gateway.get("/").status == 200
    [worker] = gateway.workers()
    os.kill(worker, signal.SIGKILL)
    wait_for(lambda: not is_running(worker), "the worker to die")
    assert gateway.post("/", b"next").text == "next"
