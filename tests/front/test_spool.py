"""Large bodies, slow clients and a full spool."""

import contextlib
import random
from pathlib import Path

import pytest

from front.probe import CHUNKED, ONE_AT_A_TIME, chunked, report_in
from front.probe_program import MIB, block
from harness.processes import status_of
from harness.waiting import wait_for

UPLOAD = random.Random(1).randbytes(3 * MIB)


@pytest.fixture
def spool(tmp_path):
    (tmp_path / "spool").mkdir()
    return tmp_path / "spool"


def spooled(site, spool):
    """The bytes in the files that the worker has open there."""
    total = 0
    for link in Path(f"/proc/{site.workers()[0]}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            total += link.stat().st_size if link.readlink().parent == spool else 0
    return total


def peak_mib(site):
    return int(status_of(site.workers()[0])["VmHWM"].split()[0]) / 1024


def assert_filled(body, mebibytes):
    for number in range(mebibytes):
        assert (body.read(MIB) == block(number)) is True, f"MiB {number} differs"
    assert body.read() == b""


def test_a_large_body_comes_back_unchanged(site):
    assert (site.post("/?echo", UPLOAD).body == UPLOAD) is True


def test_a_streamed_body_may_be_echoed_to_a_client_that_reads_only_afterwards(start, backend):
    site = start("--stream-body", backend=backend)
    assert (site.post("/?echo", UPLOAD * 6).body == UPLOAD * 6) is True


def test_a_slow_upload_waits_on_disk_and_holds_no_backend(start, backend, spool):
    site = start("--spool-dir", spool, *ONE_AT_A_TIME, backend=backend)
    with site.begin("/slow?echo", "POST", UPLOAD, {"Content-Length": len(UPLOAD) + 1}) as slow:
        wait_for(lambda: spooled(site, spool) == len(UPLOAD), "the upload to be on disk")
        assert list(spool.iterdir()) == []
        assert site.get("/other").status == 200
        slow.send("!")
        assert (slow.read_response().body == UPLOAD + b"!") is True
    assert site.seen() == ["/other", "/slow"]
    wait_for(lambda: spooled(site, spool) == 0, "the spool to empty")


def test_a_slow_download_waits_on_disk_and_holds_no_backend(start, backend, spool):
    site = start("--spool-dir", spool, *ONE_AT_A_TIME, backend=backend)
    with site.begin("/?fill=48&mark=done") as slow:
        site.wait_for_mark("done")
        assert site.get("/?say=free").text == "free"
        assert spooled(site, spool) > 32 * MIB
        assert_filled(slow.read_head(), 48)
        wait_for(lambda: spooled(site, spool) == 0, "the spool to empty")


def test_a_backend_runs_64_mib_ahead_and_then_waits(start, backend, spool):
    site = start("--spool-dir", spool, backend=backend)
    site.get()
    memory = peak_mib(site)
    with site.begin("/?fill=120") as slow:
        wait_for(lambda: site.filled() >= 63, "the backend to run ahead")
        for _ in range(50):
            site.request("OPTIONS", "*")  # Turns of the loop, in which it could have taken more.
        assert site.filled() < 80  # The sockets' buffers hold a few more.
        assert_filled(slow.read_head(), 120)
    assert peak_mib(site) - memory < 40


def test_a_client_that_leaves_gives_its_room_back(start, spool):
    site = start("--spool-dir", spool)
    upload = site.begin("/", "POST", UPLOAD, {"Content-Length": 2 * len(UPLOAD)})
    download = site.begin("/?fill=24&mark=done")
    site.wait_for_mark("done")
    assert spooled(site, spool) > 0
    upload.reset()
    download.reset()
    wait_for(lambda: spooled(site, spool) == 0, "the spool to empty")


def test_with_a_full_spool_uploads_get_503_and_responses_go_on(start, backend, spool):
    site = start("--spool-dir", spool, "--max-spool", len(UPLOAD), backend=backend)
    with site.begin("/", "POST", UPLOAD, {"Content-Length": len(UPLOAD) + 1}):
        wait_for(lambda: spooled(site, spool) == len(UPLOAD), "the spool to fill")
        refused = site.post("/", UPLOAD)
        assert (refused.status, "Retry-After" in refused.headers) == (503, True)
        assert site.seen() == []
        assert "raise max_spool" in site.log
        assert site.post("/?echo", b"small").text == "small"
        with site.begin("/?fill=24") as slow:
            wait_for(site.filled, "the response to begin")
            assert_filled(slow.read_head(), 24)
    wait_for(lambda: spooled(site, spool) == 0, "the spool to empty")
    assert site.post("/?say=taken", UPLOAD).text == "taken"


def test_a_disk_that_takes_no_more_is_like_a_full_spool(start, spool):
    site = start("--spool-dir", spool)
    spool.rmdir()
    assert site.post("/", UPLOAD).status == 503
    assert str(spool) in site.wait_for_log("the spool is full: .*")[0]
    with site.begin("/?fill=24") as slow:
        assert_filled(slow.read_head(), 24)


def test_the_spool_is_in_tmpdir_by_default(start, spool):
    site = start(env={"TMPDIR": str(spool)})
    with site.begin("/", "POST", UPLOAD, {"Content-Length": len(UPLOAD) + 1}):
        wait_for(lambda: spooled(site, spool) == len(UPLOAD), "the upload to be on disk")


def test_stream_body_starts_the_backend_before_the_body_has_arrived(start, backend):
    site = start("--stream-body", backend=backend)
    headers = {"Content-Length": 6, "Expect": "100-continue"}
    with site.begin("/?read=3&mark=read&echo", "POST", headers=headers) as connection:
        assert connection.reader.read(25) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.send("abc")
        site.wait_for_mark("read")
        connection.send("def")
        assert connection.read_response().text == "def"


@pytest.mark.parametrize("backend", ["cgi", "pool"])
def test_stream_body_still_spools_a_body_without_a_length_for_scripts(start, backend):
    site = start("--stream-body", backend=backend)
    report = report_in(site.post("/", chunked(b"ab", b"c"), CHUNKED))
    assert (report["CONTENT_LENGTH"], report["body"]) == ("3", b"abc")


def test_max_body_holds_for_a_streamed_body_without_a_length(start, backend):
    site = start("--stream-body", "--max-body", 4, backend=backend)
    assert site.post("/", chunked(b"abc", b"de"), CHUNKED).status == 413


def test_a_streamed_upload_goes_at_the_backends_pace(start, backend):
    site = start("--stream-body", backend=backend)
    headers = {"Content-Length": 512 * MIB}
    with site.begin("/?mark=began&wait=never", "POST", headers=headers) as connection:
        site.wait_for_mark("began")
        connection.socket.settimeout(0.2)
        with pytest.raises(TimeoutError):
            for _ in range(20):
                connection.send(UPLOAD)
