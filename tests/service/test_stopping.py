"""TERM drains. INT and QUIT stop at once."""

import http.client
import os
import signal
import subprocess

import pytest

from front.probe import ONE_AT_A_TIME, report_in
from harness.gateway import FOREGATE
from harness.processes import children_of, is_running
from harness.waiting import LIMIT, wait_for

NO_DEADLINE = ("--graceful-timeout", 0)


def begin_drain(site):
    """Returns once the worker has closed an idle connection, as it must."""
    with site.connect() as idle:
        idle.request("OPTIONS", "*")
        site.process.terminate()
        assert idle.read_to_end() == b""


def test_term_lets_running_and_queued_requests_finish(start, backend):
    site = start(*NO_DEADLINE, *ONE_AT_A_TIME, backend=backend)
    children = children_of(site.process.pid)
    with site.hold() as held, site.begin("/?say=queued") as queued:
        begin_drain(site)
        site.release()
        for connection, text in ((held, "held"), (queued, "queued")):
            response = connection.read_response()
            assert (response.text, response.headers["Connection"]) == (text, "close")
    assert site.process.wait(LIMIT) == 0
    assert not any(map(is_running, children))
    assert "error" not in site.log


def test_term_lets_uploads_and_downloads_finish(start):
    site = start(*NO_DEADLINE, "--io-threads", 2)
    with (
        site.begin("/", "POST", b"a", {"Content-Length": 2}) as upload,
        site.begin("/?fill=16&mark=done") as download,
    ):
        site.wait_for_mark("done")
        begin_drain(site)
        upload.send("b")
        assert report_in(upload.read_response())["body"] == b"ab"
        assert len(download.read_response().body) == 16 << 20
    assert site.process.wait(LIMIT) == 0


def test_a_draining_server_refuses_new_connections(start, backend):
    site = start(*NO_DEADLINE, backend=backend, bind="unix:s")
    with site.hold():
        begin_drain(site)
        with pytest.raises(ConnectionRefusedError):
            site.connect()


def test_a_connection_that_never_asks_does_not_hold_up_the_exit(start):
    site = start(*NO_DEADLINE, "--head-timeout", 0)
    with site.connect():
        assert site.stop() == 0


def test_term_to_the_whole_group_drains_too(start, backend):
    site = start(*NO_DEADLINE, backend=backend, start_new_session=True)
    with site.hold() as held:
        os.killpg(site.process.pid, signal.SIGTERM)
        site.wait_for_log("finishing the requests")
        site.release()
        assert held.read_response().text == "held"
    assert site.process.wait(LIMIT) == 0


def stop_with_a_request_running(site, stop):
    with site.begin("/?say=a&wait=never") as connection:
        body = connection.read_head()
        children = children_of(site.process.pid)
        children += [script for child in children for script in children_of(child)]
        assert stop() == 0
        with pytest.raises(http.client.IncompleteRead):
            body.read()
    wait_for(lambda: not any(map(is_running, children)), "every process to end")


def test_graceful_timeout_cuts_what_remains(start, backend):
    site = start("--graceful-timeout", 0.2, backend=backend)
    stop_with_a_request_running(site, site.stop)
    assert "graceful_timeout" in site.log


def test_graceful_timeout_holds_with_the_app_on_the_main_thread(start):
    site = start("--graceful-timeout", 0.2, "--threads", 1)
    stop_with_a_request_running(site, site.stop)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGQUIT])
def test_int_and_quit_wait_for_no_request(start, backend, number):
    site = start(*NO_DEADLINE, backend=backend)
    stop_with_a_request_running(site, lambda: site.stop(number))
    assert "Traceback" not in site.log


def test_int_cuts_a_drain_short(start):
    site = start(*NO_DEADLINE)
    stop_with_a_request_running(site, lambda: begin_drain(site) or site.stop(signal.SIGINT))


def test_term_runs_an_apps_exit_handlers_and_waits_for_none_of_its_threads(serve, write):
    write(
        "app.py",
        """
        import atexit, threading
        threading.Thread(target=threading.Event().wait).start()
        atexit.register(print, "cleaned up")
        application = print
        """,
    )
    site = serve("app", *NO_DEADLINE)
    assert site.stop() == 0
    assert site.log.count("cleaned up") == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_a_start_that_hangs(write, tmp_path, number):
    write("app.py", "import os, signal\nprint(os.getpid(), flush=True)\nsignal.pause()")
    command = [FOREGATE, "app", "--bind", "127.0.0.1:0"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        try:
            worker = int(process.stdout.readline())
            process.send_signal(number)
            assert process.wait(LIMIT) == 0
        finally:
            process.kill()
    assert not is_running(worker)
