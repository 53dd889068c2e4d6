"""When a response ends, and what becomes of its processes."""

import http.client
import os
import signal

import pytest

from adapters.cgi.warmth import scripts_of
from harness.processes import is_running, status_of
from harness.waiting import wait_for


def wait_until_reaped(pid):
    wait_for(lambda: not status_of(pid), f"process {pid} to be reaped")


def test_the_response_ends_when_stdout_closes(site, script, write, marked):
    script("early", "ok; echo done; exec >&-; await go; mark finished; exit 4")
    gateway = site()
    assert gateway.get("/early").text == "done\n"
    write("go", "")
    wait_until_reaped(marked("finished"))
    gateway.wait_for_log("cgi-bin/early: it exited with status 4")


def test_a_background_job_neither_holds_the_response_nor_is_killed(site, script, write, marked):
    script("fork", "mark parent; ok; (await go; echo late; echo late >&2; mark job) & seq 50000")
    gateway = site("--processes", 1)
    assert gateway.get("/fork").text.split() == [str(n) for n in range(1, 50001)]
    wait_until_reaped(marked("parent"))
    script("next", "ok")
    assert gateway.get("/next").status == 200
    write("go", "")
    marked("job")
    gateway.wait_for_log("cgi-bin/fork: late")


def test_a_script_ends_with_a_worker_that_is_killed(site, script, marked):
    script("stuck", "mark stuck; await never")
    gateway = site()
    with gateway.connect() as client:
        client.send_request("GET", "/stuck")
        pid = marked("stuck")
        os.kill(gateway.workers()[0], signal.SIGKILL)
        wait_for(lambda: not is_running(pid), "the script to end")


def test_head_ends_an_endless_stream(site, script, marked):
    script("stream", "mark stream; ok; while :; do echo more; sleep 0.05; done")
    gateway = site()
    assert gateway.request("HEAD", "/stream").status == 200
    wait_until_reaped(marked("stream"))
    assert "error" not in gateway.log


def test_death_by_a_signal_is_a_visible_cut(site, script):
    script("die", "ok; echo part; kill -KILL $$")
    gateway = site()
    for _ in range(20):  # Its stdout closes just before its status is known.
        with pytest.raises(http.client.IncompleteRead):
            gateway.get("/die")
    gateway.wait_for_log("cgi-bin/die: it was killed by SIGKILL")


def test_a_failing_exit_after_the_head_is_only_logged(site, script):
    script("grumble", "ok; echo whole; exit 3")
    gateway = site()
    assert gateway.get("/grumble").text == "whole\n"
    gateway.wait_for_log("cgi-bin/grumble: it exited with status 3")


def test_the_next_write_fails_once_the_client_has_left(site, script, marked):
    script("feed", "trap '' PIPE; ok; while echo tick; do sleep 0.02; done; mark cleaned")
    with site().connect() as client:
        client.send_request("GET", "/feed")
        assert client.read_head().read(5) == b"tick\n"
        client.reset()
    wait_until_reaped(marked("cleaned"))


def test_a_silent_script_has_timeout_to_finish_once_the_client_has_left(site, script, marked):
    script("mute", "mark started; ok; await never")
    with site("--timeout", 2).connect() as client:
        client.send_request("GET", "/mute")
        client.read_head()
        client.reset()
    wait_until_reaped(marked("started"))


def test_a_timeout_is_504_and_term_for_the_whole_group(site, script, marked):
    script("stuck", "trap 'mark termed; exit' TERM; await never & mark child $!; wait")
    gateway = site("--timeout", 2)
    assert gateway.get("/stuck").status == 504
    gateway.wait_for_log("cgi-bin/stuck sent no response head within timeout")
    wait_until_reaped(marked("termed"))
    wait_for(lambda: not is_running(marked("child")), "the child to end")


def test_what_outlives_term_is_killed(site, script, marked):
    script("leader", "trap '' TERM; mark leader; await never")
    script("child", "(trap '' TERM; await never) & mark child $!; wait")
    gateway = site("--timeout", 2)
    with gateway.connect() as client:
        client.send_request("GET", "/leader")
        assert gateway.get("/child").status == 504
        assert client.read_response().status == 504
    assert is_running(marked("child"))
    wait_until_reaped(marked("leader"))
    wait_for(lambda: not is_running(marked("child")), "the child to be killed")


def test_a_live_stream_outlasts_the_timeout(site, script, write):
    script("stream", "ok; await go; echo end")
    script("stuck", "await never")
    gateway = site("--timeout", 2)
    with gateway.connect() as client:
        client.send_request("GET", "/stream")
        response = client.read_head()
        assert gateway.get("/stuck").status == 504  # So a whole timeout has passed.
        write("go", "")
        assert response.read() == b"end\n"


def test_no_ending_leaves_a_zombie(site, script, write):
    script("good", "ok")
    script("empty", "exit 1")
    script("garbled", "echo nonsense; await never")
    script("redirect", r"printf 'Location: /good\n\n'")
    write("cgi-bin/unrunnable", "text", 0o755)
    gateway = site()
    names = ["good", "empty", "garbled", "redirect", "unrunnable"]
    assert [gateway.get(f"/{name}").status for name in names] == [200, 502, 502, 200, 502]
    [worker] = gateway.workers()
    wait_for(lambda: not scripts_of(worker), "every script to be reaped")


def test_stopping_at_once_ends_running_scripts(site, script, marked):
    script("stuck", "mark started; await never")
    gateway = site()
    with gateway.connect() as client:
        client.send_request("GET", "/stuck")
        pid = marked("started")
        assert gateway.stop(signal.SIGINT) == 0
    wait_for(lambda: not is_running(pid), "the script to end")
