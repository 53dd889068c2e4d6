"""A libfcgi program as a pool: requests, and the queue."""

import contextlib
import random
from pathlib import Path

import pytest

from harness.gateway import run_foregate
from harness.processes import children_of
from harness.waiting import wait_for

LARGE = random.Random(0).randbytes(2 << 20)

either_way = pytest.mark.parametrize("flags", [[], ["--stream-body"]], ids=["spooled", "streamed"])


def test_processes_are_shared_by_all_workers(pool, post_many, layout):
    gateway = pool(3, *layout)
    programs = set(children_of(gateway.process.pid)) - set(gateway.workers())
    assert len(programs) == 3
    assert set(map(int, post_many(gateway, 200))) <= programs


def sockets_of(pid):
    targets = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            targets.add(str(descriptor.readlink()))
    return {target for target in targets if target.startswith("socket:")}


@pytest.mark.parametrize("kind", ["libfcgi", "php-cgi"])
def test_a_connection_is_reused(serve, program, page, kind):
    gateway = serve("--pool", program if kind == "libfcgi" else kind, "--processes", 1, *page)

    def serves_on_the_same_sockets():
        pid = gateway.get("/").headers["X-Pid"]
        before = sockets_of(pid)
        assert gateway.post("/", b"odd").text == "odd"
        assert gateway.post("/", b"even").text == "even"
        return len(before) == 2 and sockets_of(pid) == before  # The listener, and the connection.

    wait_for(serves_on_the_same_sockets, "a kept connection")


def test_an_idle_connection_is_closed(pool):
    pid = pool(1).get("/").headers["X-Pid"]
    wait_for(lambda: len(sockets_of(pid)) == 1, "only the listener to be left")


def test_head_ends_an_endless_stream(pool):
    gateway = pool(1)
    assert gateway.request("HEAD", "/endless").status == 200
    assert gateway.post("/", b"next").text == "next"


def test_nothing_is_sent_to_a_worker_that_timed_out_until_it_is_free(pool, write, runs):
    gateway = pool(1, "--timeout", 2, "--queue-timeout", 0.3)
    assert gateway.get("/hold").status == 504
    assert gateway.post("/refused", b"").status == 503
    write("go", "")
    wait_for(lambda: gateway.get("/after").status == 200, "the worker to come free")
    assert runs() == ["/hold", "/after"]


def test_check_finds_a_program_that_cannot_run(write):
    result = run_foregate("--check", "--pool", write("app.fcgi", "#!/bin/sh\n", mode=0o644))
    assert result.returncode == 3
    assert "app.fcgi: it has no run bit" in result.stderr


def test_a_command_has_arguments_and_a_mount(serve, program):
    gateway = serve("--pool", f"/app={program} 'two words'", "--processes", 1)
    assert gateway.get("/app/argument").text == "two words"
    assert gateway.get("/app/variable?SCRIPT_NAME").text == "/app"


def test_env_is_both_the_environment_and_request_variables(serve, program):
    gateway = serve("--pool", program, "-e", "COLOUR=red", env={"DB_PASSWORD": "x"})
    assert gateway.get("/getenv?COLOUR").text == "red"
    assert gateway.get("/variable?COLOUR").text == "red"
    assert gateway.get("/getenv?DB_PASSWORD").text == ""


@either_way
def test_stdin_is_the_body_and_always_ends(pool, flags):
    gateway = pool(1, *flags)
    for body in (None, b"", b"small", LARGE[:65535], LARGE[:65536], LARGE):
        assert gateway.post("/", body).body == (body or b"")


@either_way
def test_a_chunked_body_has_a_length(pool, flags):
    chunks, headers = b"2\r\nab\r\n1\r\nc\r\n0\r\n\r\n", {"Transfer-Encoding": "chunked"}
    assert pool(1, *flags).post("/variable?CONTENT_LENGTH", chunks, headers).text == "3abc"


@either_way
def test_a_worker_may_write_before_it_reads(pool, flags):
    assert pool(1, *flags).post("/print?1000000", LARGE).body == b"x" * 1_000_000 + LARGE


@either_way
def test_a_worker_may_ignore_its_input(pool, flags):
    gateway = pool(1, *flags)
    pid = gateway.get("/").headers["X-Pid"]
    for size in (10, 7000, 8192, 20_000, len(LARGE)):
        assert gateway.post("/ignore", LARGE[:size]).headers["X-Pid"] == pid
        assert gateway.post("/", b"next").text == "next"


def test_stream_body_starts_the_worker_before_the_body_ends(pool):
    with pool(1, "--stream-body").connect() as client:
        client.send_request("POST", "/", b"one", {"Content-Length": 6})
        response = client.read_head()
        client.send("two")
        assert response.read() == b"onetwo"


def test_any_amount_of_stderr_is_logged(pool):
    gateway = pool(1)
    assert gateway.post("/complain?300000", b"fine").text == "fine"
    gateway.wait_for_log("worker.fcgi: the last complaint")
    assert gateway.log.count("x" * 1000) == 300


def test_a_slow_client_holds_no_worker(pool):
    gateway = pool(1)
    with gateway.connect() as slow:
        slow.send_request("GET", "/print?20000000")
        download = slow.read_head()
        assert gateway.post("/", b"quick").text == "quick"
        assert download.read() == b"x" * 20_000_000


def test_a_worker_hears_that_its_client_has_left(pool):
    gateway = pool(1)
    with gateway.connect() as client:
        client.send_request("GET", "/endless")
        assert client.read_head().read(1) == b"x"
        client.reset()
    assert gateway.post("/", b"next").text == "next"


def test_a_busy_worker_holds_up_no_other(pool, holding, layout):
    gateway = pool(2, *layout)
    with holding(gateway):
        assert [gateway.get("/").status for _ in range(10)] == [200] * 10


def test_a_long_wait_is_503_and_never_runs(pool, holding, runs, layout):
    gateway = pool(1, "--queue-timeout", 0.3, *layout)
    with holding(gateway):
        response = gateway.get("/refused")
        assert response.status == 503
        assert int(response.headers["Retry-After"]) > 0
    wait_for(lambda: gateway.get("/after").status == 200, "the worker to come free")
    assert runs() == ["/hold", "/after"]


def test_a_silent_worker_is_504_and_its_late_answer_reaches_nobody(pool, write, runs):
    gateway = pool(1, "--timeout", 2)
    assert gateway.post("/hold", b"late").status == 504
    gateway.wait_for_log("worker.fcgi sent no response head within timeout")
    write("go", "")
    assert gateway.post("/", b"next").text == "next"
    assert runs() == ["/hold", "/"]
