"""Each timeout ends what it should, and nothing else."""

import select
import time

import pytest

from front.probe import CHUNKED, ONE_AT_A_TIME
from harness.waiting import wait_for

SHORT = 0.2


def has_input(connection, within):
    return bool(select.select([connection.socket], [], [], within)[0])


def test_keep_alive_closes_an_idle_connection_in_silence(start):
    with start("--keep-alive", SHORT, "--head-timeout", 0).connect() as connection:
        assert connection.request("GET", "/").status == 200
        assert connection.read_to_end() == b""


def test_head_timeout_closes_a_connection_that_never_asks(start):
    with start("--head-timeout", SHORT).connect() as connection:
        assert connection.read_to_end() == b""


@pytest.mark.parametrize("opening", ["GET / HTTP/1.1\r\n", "GET / HTTP/1.1\r\nHost: a\r\n\r\nGET "])
def test_head_timeout_is_for_the_whole_head_however_it_trickles(start, opening):
    with start("--head-timeout", 0.5).connect() as connection:
        connection.send(opening)
        if "Host" in opening:
            assert connection.read_response().status == 200
        wait_for(lambda: connection.send("x") or has_input(connection, 0.05), "the refusal")
        assert connection.read_response().status == 408
        assert connection.read_to_end() == b""


def test_io_timeout_ends_a_stalled_upload_before_any_backend_sees_it(start, backend):
    site = start("--io-timeout", SHORT, backend=backend)
    with (
        site.begin("/", "POST", b"abc", {"Content-Length": 9}) as sized,
        site.begin("/", "POST", b"3\r\nabc\r\n", CHUNKED) as unsized,
    ):
        for connection in (sized, unsized):
            assert connection.read_response().status == 408
            assert connection.read_to_end() == b""
    assert site.seen() == []


def test_io_timeout_ends_a_stalled_streamed_upload(start, backend):
    site = start("--io-timeout", SHORT, "--stream-body", *ONE_AT_A_TIME, backend=backend)
    assert site.post("/", b"abc", {"Content-Length": 9}).status == 408
    assert site.get("/?say=free").text == "free"


def test_io_timeout_resets_a_stalled_download(start):
    with start("--io-timeout", SHORT).begin("/?fill=32") as connection:
        errors = select.poll()
        errors.register(connection.socket, select.POLLERR)
        wait_for(lambda: errors.poll(0), "the reset")
        with pytest.raises(ConnectionResetError):
            connection.read_to_end()


def test_a_slow_but_steady_upload_outlasts_every_timeout(start):
    site = start("--io-timeout", 1, "--timeout", 1, "--head-timeout", 1, "--stream-body")
    with site.begin("/?echo", "POST", headers={"Content-Length": 15}) as connection:
        for _ in range(15):
            time.sleep(0.1)
            connection.send("x")
        assert connection.read_response().body == b"x" * 15


def test_a_backend_with_no_head_within_timeout_gets_504(start, backend):
    site = start("--timeout", SHORT, backend=backend)
    assert site.get("/slow?wait=never").status == 504
    site.wait_for_log(r"error: GET /slow.*no response head within timeout; raise timeout")


def test_no_timeout_cuts_a_live_stream(start, backend):
    names = ("timeout", "io-timeout", "keep-alive", "head-timeout", "queue-timeout")
    site = start(*(f"--{name}=1" for name in names), backend=backend)
    assert site.get("/?say=a&pause=1.2&say=b").text == "ab"


def test_queue_timeout_gives_503_and_the_request_never_runs(start, backend):
    site = start("--queue-timeout", 0.5, *ONE_AT_A_TIME, backend=backend)
    with site.hold() as held:
        refused = site.get("/refused")
        assert refused.status == 503
        assert int(refused.headers["Retry-After"]) > 0
        site.release()
        assert held.read_response().text == "held"
    site.get("/after")
    assert site.seen() == ["/held", "/after"]
    assert "within queue_timeout" in site.log


def test_time_in_the_queue_does_not_count_against_timeout(start, backend):
    site = start("--timeout", 1, *ONE_AT_A_TIME, backend=backend)
    with site.begin("/?say=a&wait=go") as first:
        first.read_head()
        with site.begin("/?say=second") as second:
            assert not has_input(second, 1.2)
            site.release("go")
            assert second.read_response().text == "second"


def test_zero_turns_each_timeout_off(start):
    names = ("timeout", "io-timeout", "keep-alive", "head-timeout", "queue-timeout")
    site = start(*(f"--{name}=0" for name in names), *ONE_AT_A_TIME)
    with site.hold() as held, site.connect() as slow:
        for part in ("POST /?echo HTTP/1.1\r\n", "Host: a\r\nContent-Length: 1\r\n\r\n", "x", ""):
            assert not has_input(slow, 0.05)
            slow.send(part)
        site.release()
        assert (held.read_response().text, slow.read_response().text) == ("held", "x")
        assert not has_input(slow, 0.05)
