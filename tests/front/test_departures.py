"""Clients that reset, half-close or stop short."""

import http.client

import pytest

from front.probe import CHUNKED, ONE_AT_A_TIME


@pytest.mark.parametrize(
    ("framing", "part"),
    [
        ({"Content-Length": 9}, b"abc"),
        ({"Content-Length": 900_000}, b"x" * 800_000),
        (CHUNKED, b"3\r\nabc\r\n"),
    ],
    ids=["in memory", "on disk", "chunked"],
)
def test_an_upload_that_is_cut_short_reaches_no_backend(site, framing, part):
    site.begin("/reset", "POST", part, framing).reset()
    with site.begin("/closed", "POST", part, framing) as connection:
        connection.half_close()
        assert connection.read_response().status == 400
    site.get("/whole")
    assert site.seen() == ["/whole"]


@pytest.mark.parametrize("ending", ["half_close", "reset"])
def test_a_streamed_upload_that_is_cut_short_never_looks_whole(start, backend, ending):
    site = start("--stream-body", *ONE_AT_A_TIME, backend=backend)
    target = "/?read=3&mark=reading&read=6&mark=stored"
    with site.begin(target, "POST", b"abc", {"Content-Length": 9}) as connection:
        site.wait_for_mark("reading")
        getattr(connection, ending)()
        if ending == "half_close":
            assert connection.read_response().status == 400
    assert site.get("/?say=free").text == "free"
    assert not site.has_mark("stored")


def test_a_client_that_half_closes_gets_its_responses(site):
    with site.hold() as connection:
        connection.send_request("POST", "/?echo", b"second")
        connection.half_close()
        site.get()
        site.release()
        assert [connection.read_response().text for _ in range(2)] == ["held", "second"]
        assert connection.read_to_end() == b""


def test_silence_ends_the_response_to_a_half_closed_client(start, backend):
    site = start("--timeout", 1, backend=backend)
    with site.begin("/?say=a&wait=never") as connection:
        body = connection.read_head()
        connection.half_close()
        with pytest.raises(http.client.IncompleteRead):
            body.read()
    site.wait_for_log("half-closed client within timeout")


def test_a_reset_frees_the_backend_from_an_endless_response(start, backend):
    site = start(*ONE_AT_A_TIME, "--timeout", 1, backend=backend)
    connection = site.begin("/?fill=1000000")
    connection.read_head()
    connection.reset()
    assert site.get("/?say=free").text == "free"


def test_a_request_whose_client_reset_while_it_queued_never_runs(start, backend):
    site = start(*ONE_AT_A_TIME, backend=backend)
    with site.hold() as held:
        queued = site.begin("/queued")
        site.request("OPTIONS", "*")  # Each of these shows that the loop has caught up.
        queued.reset()
        site.request("OPTIONS", "*")
        site.release()
        assert held.read_response().text == "held"
    site.get("/after")
    assert site.seen() == ["/held", "/after"]
