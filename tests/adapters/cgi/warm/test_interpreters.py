"""When warm interpreters start and end, and what runs cold."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from adapters.cgi.warmth import interpreters_of, scripts_of
from harness.processes import is_running, status_of
from harness.waiting import wait_for


@pytest.fixture(params=["python", "perl"])
def echo(request, python, perl):
    """Makes a script that sends its query back."""
    if request.param == "python":
        return lambda name="s": python("print(end=os.environ['QUERY_STRING'])", name)
    return lambda name="s": perl("print $ENV{QUERY_STRING};", name)


def test_requests_at_once_each_get_their_own(twins, echo):
    echo()
    both = twins()
    both.warm_up("/s")
    queries = [str(number) * 500 for number in range(100)]
    with ThreadPoolExecutor(16) as clients:
        assert list(clients.map(lambda query: both.get_warm(f"/s?{query}"), queries)) == queries
    wait_for(lambda: not scripts_of(both.warm.workers()[0]), "every script to be reaped")


def test_an_interpreter_that_dies_costs_no_request(twins, echo):
    echo()
    both = twins()
    both.warm_up("/s")
    pid = int(both.warm.get("/s").headers["X-Parent"])
    os.kill(pid, signal.SIGKILL)
    assert both.warm.get("/s?a").text == "a"
    wait_for(lambda: not status_of(pid), "the interpreter to be reaped")
    both.warm_up("/s")


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_interpreters_end_with_their_worker(twins, echo, ending):
    echo()
    both = twins()
    both.warm_up("/s")
    [worker] = both.warm.workers()
    pids = interpreters_of(worker)
    both.warm.stop() if ending == "stop" else os.kill(worker, signal.SIGKILL)
    wait_for(lambda: not any(map(is_running, pids)), "the interpreters to end")


def test_their_number_is_bounded(twins, perl):
    both = twins()
    for number in range(24):
        perl("print 'ok';", f"s{number}")
        assert both.warm.get(f"/s{number}").text == "ok"
    [worker] = both.warm.workers()
    wait_for(lambda: len(interpreters_of(worker)) == 16, "16 interpreters")


def test_a_script_that_loses_its_run_bit_stops_running(twins, echo):
    path = echo()
    both = twins()
    both.warm_up("/s")
    path.chmod(0o644)
    assert [both.warm.get("/s").status for _ in range(3)] == [502] * 3
    wait_for(lambda: not interpreters_of(both.warm.workers()[0]), "the interpreter to end")


def test_a_release_that_is_swapped_in_runs_at_once(twins, python, write, tmp_path):
    shared = python("print(open('version').read())", "shared")
    for release in "ab":
        (write(f"{release}/version", release).parent / "s").symlink_to(shared)
    link = tmp_path / "cgi-bin/current"
    link.symlink_to("../a")
    both = twins()
    both.warm_up("/current/s")
    link.unlink()
    link.symlink_to("../b")
    assert both.warm.get("/current/s").text == "b\n"


def test_what_a_fork_cannot_match_runs_cold(twins, python, perl):
    python("print('ok')", "flag", "#!/usr/bin/python3 -S")
    python("print('ok')", "variable", "#!/usr/bin/env -S A=b python3")
    perl("print 'ok';", "lines", "#!/usr/bin/perl -l")
    both = twins()
    for target in ("/flag", "/variable", "/lines"):
        assert both.warm.get(target).text == "ok\n"
    assert not interpreters_of(both.warm.workers()[0])
