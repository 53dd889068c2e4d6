"""How a request's body reaches a script."""

import random

import pytest

from harness.processes import is_running
from harness.waiting import wait_for

LARGE = random.Random(0).randbytes(2 << 20)

either_way = pytest.mark.parametrize("flags", [[], ["--stream-body"]], ids=["spooled", "streamed"])


@either_way
def test_the_body_is_stdin(site, script, flags):
    script("echo", "ok; cat")
    gateway = site(*flags)
    for body in (None, b"", b"small", LARGE):
        assert gateway.post("/echo", body).body == (body or b"")


@either_way
def test_a_chunked_body_has_a_length(site, script, flags):
    script("echo", "ok; echo $CONTENT_LENGTH; cat")
    chunks = b"2\r\nab\r\n1\r\nc\r\n0\r\n\r\n"
    assert site(*flags).post("/echo", chunks, {"Transfer-Encoding": "chunked"}).text == "3\nabc"


@either_way
def test_a_script_may_ignore_its_input(site, script, flags):
    script("deaf", "ok; echo done")
    assert site(*flags).post("/deaf", LARGE).text == "done\n"


@either_way
def test_a_script_may_write_before_it_reads(site, script, flags):
    script("eager", "ok; head -c 1000000 /dev/zero; cat")
    assert site(*flags).post("/eager", LARGE).body == bytes(1_000_000) + LARGE


def test_stream_body_starts_the_script_before_the_body_ends(site, script):
    script("echo", "ok; cat")
    with site("--stream-body").connect() as client:
        client.send_request("POST", "/echo", b"one", {"Content-Length": 6})
        response = client.read_head()
        assert response.read(3) == b"one"
        client.send("two")
        assert response.read() == b"two"


def test_a_spooled_upload_that_is_cut_runs_no_script(site, script, tmp_path):
    script("save", "mark ran; ok")
    with site().connect() as client:
        client.send_request("POST", "/save", b"one", {"Content-Length": 6})
        client.half_close()
        assert client.read_response().status == 400
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("leave", ["half_close", "reset"])
def test_a_streamed_upload_that_is_cut_ends_the_script(site, script, marked, tmp_path, leave):
    script("save", "mark started; cat > /dev/null; mark saved")
    with site("--stream-body").connect() as client:
        client.send_request("POST", "/save", b"one", {"Content-Length": 6})
        pid = marked("started")
        getattr(client, leave)()
        wait_for(lambda: not is_running(pid), "the script to end")
    assert not (tmp_path / "saved").exists()


def test_a_client_that_leaves_with_the_pipe_full_ends_the_script(site, script, marked):
    script("save", "mark started; await never")
    with site("--stream-body").connect() as client:
        client.send_request("POST", "/save", bytes(120_000), {"Content-Length": 1_000_000})
        pid = marked("started")
        client.reset()
    wait_for(lambda: not is_running(pid), "the script to end")


def test_a_response_that_ends_first_does_not_pass_off_the_upload_as_whole(site, script, tmp_path):
    script("save", "ok; exec >&-; cat > /dev/null; mark saved")
    gateway = site("--stream-body", "--timeout", 2, "--processes", 1)
    with gateway.connect() as client:
        client.send_request("POST", "/save", b"one", {"Content-Length": 6})
        assert client.read_response().status == 200
    script("next", "ok")
    assert gateway.get("/next").status == 200  # So the first has ended.
    assert not (tmp_path / "saved").exists()
