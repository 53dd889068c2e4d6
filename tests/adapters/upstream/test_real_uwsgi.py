"""`scgi` and `uwsgi` routes in front of a real uWSGI."""

import random

import pytest

from front.probe import CHUNKED, chunked, report_in
from front.probe_program import block
from harness.waiting import wait_for

BODY = random.Random(0).randbytes(1 << 20)


def pids(gateway, count=6):
    return {report_in(gateway.get("/app"))["pid"] for _ in range(count)}


@pytest.mark.parametrize("tcp", [False, True], ids=["unix", "tcp"])
def test_the_app_gets_the_variables(uwsgi, front_of, tcp):
    gateway = front_of([uwsgi(tcp)], "-e", "MODE=test")
    headers = {"X-Long": "x" * 300, "X-Forwarded-Proto": "https", "Proxy": "a"}
    variables = report_in(gateway.get("/app/a%20b?c=d", headers))
    expected = {
        "SCRIPT_NAME": "/app",
        "PATH_INFO": "/a b",
        "QUERY_STRING": "c=d",
        "HTTP_X_LONG": "x" * 300,
        "HTTP_PROXY": None,
        "MODE": "test",
        "wsgi.url_scheme": "https",
    }
    assert {name: variables.get(name) for name in expected} == expected


def test_the_app_gets_the_user(uwsgi, front_of, write):
    users = write("users", "ann:{SHA}hvfkN/qlp/zhXR3cuerq6jd2Z7g=")
    gateway = front_of([uwsgi()], "--auth-file", users)
    assert (
        report_in(gateway.get("/app", {"Authorization": "Basic YW5uOmE="}))["REMOTE_USER"] == "ann"
    )


@pytest.mark.parametrize("flags", [[], ["--stream-body"]], ids=["spooled", "streamed"])
def test_a_body_arrives_whole_however_it_was_framed(uwsgi, front_of, flags):
    gateway = front_of([uwsgi()], *flags)
    assert gateway.post("/app?echo", BODY).body == BODY
    assert gateway.post("/app?echo", chunked(BODY[:9], BODY[9:]), CHUNKED).body == BODY


@pytest.mark.parametrize("tcp", [False, True], ids=["unix", "tcp"])
def test_an_app_may_ignore_the_body(uwsgi, front_of, tcp):
    assert front_of([uwsgi(tcp)]).post("/app?say=no", BODY * 4).text == "no"


def test_the_response_keeps_its_status_and_headers_and_the_clients_connection(uwsgi, front_of):
    with front_of([uwsgi()]).connect() as connection:
        query = "status=404%20Lost&header=Set-Cookie:a=1&header=Set-Cookie:b=2&say=no"
        response = connection.request("GET", f"/app?{query}")
        assert (response.status, response.reason, response.text) == (404, "Lost", "no")
        assert response.headers.get_all("Set-Cookie") == ["a=1", "b=2"]
        assert connection.request("HEAD", "/app?say=no").status == 200
        assert connection.request("GET", "/app?fill=3").body == b"".join(map(block, range(3)))


def test_output_arrives_as_it_is_made(uwsgi, front_of):
    server = uwsgi()
    with front_of([server]).connect() as connection:
        connection.send_request("GET", "/app?say=one&wait=go&say=two")
        response = connection.read_head()
        assert response.read(3) == b"one"
        (server.folder / "go").touch()
        assert response.read() == b"two"


def test_a_busy_address_is_passed_over(uwsgi, front_of):
    servers = [uwsgi(), uwsgi()]
    gateway = front_of(servers)
    assert pids(gateway) == {server.process.pid for server in servers}
    with gateway.connect() as held:
        held.send_request("GET", "/app?mark=held&wait=go")
        (idle,) = wait_for(
            lambda: (
                len(free := [s for s in servers if not (s.folder / "held").exists()]) == 1 and free
            )
        )
        assert pids(gateway) == {idle.process.pid}


def test_a_dead_address_is_skipped_until_it_is_back(uwsgi, front_of):
    first, second = uwsgi(), uwsgi()
    gateway = front_of([first, second])
    first.stop()
    assert pids(gateway) == {second.process.pid}
    gateway.wait_for_log(f"{first.address}: cannot connect")
    second.stop()
    assert gateway.get("/app").status == 502
    first.start()
    assert pids(gateway) == {first.process.pid}


@pytest.mark.parametrize(("method", "status"), [("GET", 200), ("POST", 502)])
def test_only_an_idempotent_request_is_sent_again_after_a_crash(uwsgi, front_of, method, status):
    first, second = uwsgi(), uwsgi()
    (second.folder / "go").touch()
    with front_of([first, second], "--connections", 1).connect() as connection:
        connection.send_request(method, "/app?mark=began&wait=go&say=done")
        wait_for((first.folder / "began").exists)
        first.stop()
        assert connection.read_response().status == status
    assert (second.folder / "began").exists() == (status == 200)


def test_a_worker_that_timed_out_counts_as_busy_until_it_answers(uwsgi, front_of):
    server = uwsgi()
    gateway = front_of([server], "--connections", 1, "--timeout", 1, "--queue-timeout", 0.2)
    assert gateway.get("/app?wait=go").status == 504
    assert gateway.get("/app?mark=ran").status == 503
    (server.folder / "go").touch()
    wait_for(lambda: gateway.get("/app").status == 200)
    assert not (server.folder / "ran").exists()


def test_a_head_too_large_for_uwsgis_buffer_is_a_logged_502(uwsgi, front_of):
    gateway = front_of([uwsgi()], "--connections", 1)
    assert gateway.get("/app", {"Cookie": "x" * 9000}).status == 502
    gateway.wait_for_log("closed the connection without answering")
    assert gateway.get("/app").status == 200
