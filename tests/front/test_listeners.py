"""Addresses, event loops and the limit on connections."""

import contextlib
import select
import signal
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from front.probe import report_in
from harness.client import Connection
from harness.processes import is_running
from harness.waiting import wait_for


def has_ipv6():
    with contextlib.suppress(OSError), socket.create_server(("::1", 0), family=socket.AF_INET6):
        return True
    return False


needs_ipv6 = pytest.mark.skipif(not has_ipv6(), reason="this machine has no ::1")


def report_at(url):
    with Connection(url) as connection:
        return report_in(connection.request("GET", "/"))


def test_bind_repeats(start):
    site = start("--bind", "localhost:0", "-b", "unix:s")
    assert len(set(site.urls)) == 3
    assert {report_at(url)["pid"] for url in site.urls} == set(site.workers())


def test_a_unix_socket_serves_and_its_peer_is_trusted(start, backend):
    site = start(bind="unix:s", backend=backend)
    assert site.report()["SERVER_NAME"] == "localhost"
    report = site.report("/", {"X-Forwarded-For": "192.0.2.1", "X-Forwarded-Proto": "https"})
    assert (report["REMOTE_ADDR"], report["HTTPS"]) == ("192.0.2.1", "on")


@pytest.mark.parametrize(("flags", "mode"), [([], 0o666), (["--socket-mode", "660"], 0o660)])
def test_a_unix_socket_has_its_mode_and_goes_at_the_end(start, tmp_path, flags, mode):
    site = start(*flags, bind="unix:s")
    assert stat.S_IMODE((tmp_path / "s").stat().st_mode) == mode
    site.stop()
    assert not (tmp_path / "s").exists()


def test_the_socket_of_a_killed_server_is_replaced(start):
    killed = start(bind="unix:s")
    (worker,) = killed.workers()
    killed.stop(signal.SIGKILL)
    wait_for(lambda: not is_running(worker), "the worker to end")
    assert start(bind="unix:s").get().status == 200


def test_an_inherited_socket_serves_the_clients_that_already_wait(start):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with Connection(url) as early:
            early.send_request("GET", "/?say=early")
            site = start(bind=f"fd://{listener.fileno()}", pass_fds=[listener.fileno()])
            assert early.read_response().text == "early"
    assert site.url == url


@needs_ipv6
def test_ipv6(start, backend):
    site = start(bind="[::1]:0", backend=backend)
    report = site.report("/", {"Host": "[::1]:81"})
    assert site.url.startswith("http://[::1]:")
    names = ("REMOTE_ADDR", "SERVER_ADDR", "SERVER_NAME")
    assert [report[name] for name in names] == ["::1", "::1", "[::1]"]


@needs_ipv6
def test_the_ipv6_wildcard_takes_ipv4_clients_under_their_own_address(start):
    url = start(bind="[::]:0").url
    assert report_at(url.replace("[::]", "127.0.0.1"))["REMOTE_ADDR"] == "127.0.0.1"


def test_several_event_loops_share_the_backend(start, backend):
    site = start("--io-threads", 3, "--threads", 2, backend=backend)
    names = Path(f"/proc/{site.workers()[0]}/task").glob("*/comm")

    def converse(client):
        with site.connect() as connection:
            return [connection.request("POST", "/?echo", b"%d" % client).text for _ in range(3)]

    with ThreadPoolExecutor(6) as clients:
        assert list(clients.map(converse, range(6))) == [[str(n)] * 3 for n in range(6)]
    assert [name.read_text() for name in names].count("foregate-io\n") == 3


@pytest.mark.parametrize("loops", [1, 2])
def test_past_max_connections_a_client_waits_for_room(start, loops):
    site = start("--max-connections", 2, "--io-threads", loops)
    with site.connect() as first, site.hold() as second, site.begin("/?say=third") as third:
        site.wait_for_log("max_connections")
        assert first.request("GET", "/").status == 200
        assert not select.select([third.socket], [], [], 0.1)[0]
        first.close()
        assert third.read_response().text == "third"
        site.release()
        assert second.read_response().text == "held"
    assert site.log.count("max_connections") == 1
