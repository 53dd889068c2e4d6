"""`processes` and the queue behind it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

every_layout = pytest.mark.parametrize(
    "layout", [[], ["--workers", 2], ["--io-threads", 2]], ids=["plain", "workers", "loops"]
)


@every_layout
def test_processes_limits_scripts_over_all_workers(site, script, layout):
    script(
        "alone",
        """
        mkdir ../lock || exit
        ok; cat; rmdir ../lock
        """,
    )
    gateway = site("--processes", 1, *layout)
    bodies = [b"%d" % number for number in range(60)]
    with ThreadPoolExecutor(8) as clients:
        assert list(clients.map(lambda body: gateway.post("/alone", body).body, bodies)) == bodies


@every_layout
def test_a_long_wait_is_503_and_never_runs(site, script, write, marked, tmp_path, layout):
    script("hold", "mark held; await go; ok")
    script("refused", "mark ran; ok")
    gateway = site("--processes", 1, "--queue-timeout", 0.3, *layout)
    with gateway.connect() as client:
        client.send_request("GET", "/hold")
        marked("held")
        response = gateway.get("/refused")
        assert response.status == 503
        assert int(response.headers["Retry-After"]) > 0
        write("go", "")
        assert client.read_response().status == 200
    assert gateway.stop() == 0
    assert not (tmp_path / "ran").exists()


def test_slow_clients_hold_no_process(site, script):
    script("large", "ok; head -c 20000000 /dev/zero")
    script("small", "ok; cat")
    gateway = site("--processes", 1)
    with gateway.connect() as uploader, gateway.connect() as downloader:
        uploader.send_request("POST", "/small", b"one", {"Content-Length": 6})
        downloader.send_request("GET", "/large")
        download = downloader.read_head()
        assert gateway.post("/small", b"quick").text == "quick"
        assert download.read() == bytes(20_000_000)
        uploader.send("two")
        assert uploader.read_response().text == "onetwo"
