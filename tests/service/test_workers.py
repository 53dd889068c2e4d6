"""The supervisor keeps its workers, and they do not outlive it."""

import contextlib
import os
import resource
import signal

import pytest

from front.probe import ONE_AT_A_TIME
from harness.processes import children_of, is_running, status_of
from harness.waiting import wait_for
from service.pausing import paused


def test_every_worker_serves(start):
    site = start("--workers", 3)
    workers = set(site.workers())
    assert len(workers) == 3
    for worker in workers:
        with paused(workers - {worker}):
            assert site.report()["pid"] == worker


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_dead_worker_is_replaced(start, number):
    site = start()
    (worker,) = site.workers()
    os.kill(worker, number)
    wait_for(lambda: not status_of(worker), "the worker to be reaped")
    assert [site.report()["pid"]] == site.workers()
    if number == signal.SIGKILL:
        assert f"worker: process {worker} was killed by SIGKILL" in site.log
    else:
        assert "error" not in site.log


def test_a_workers_death_harms_no_request_of_another(start):
    site = start("--workers", 2)
    doomed, _ = site.workers()
    with paused([doomed]):
        held = site.hold()
    with held:
        os.kill(doomed, signal.SIGKILL)
        wait_for(lambda: len(set(site.workers()) - {doomed}) == 2, "a replacement")
        site.release()
        assert held.read_response().text == "held"


def test_a_dead_workers_turn_at_the_backend_is_given_back(start, backend):
    site = start(*ONE_AT_A_TIME, backend=backend)
    with site.hold() as held:
        os.kill(site.workers()[0], signal.SIGKILL)
        assert held.read_to_end() == b""
    site.release()
    assert site.get("/?say=free").text == "free"


def test_a_replacement_that_cannot_load_is_tried_again(serve, write):
    source = "def application(environ, start):\n    start('200 OK', [])\n    return [b'well']\n"
    write("app.py", source)
    site = serve("app")
    write("app.py", "raise ValueError('half deployed')")
    os.kill(site.workers()[0], signal.SIGKILL)
    site.wait_for_log("cannot load app: ValueError: half deployed")
    write("app.py", source)
    assert site.get().text == "well"


@pytest.mark.parametrize("backend", ["pool", "wsgi"])
def test_when_the_supervisor_is_killed_workers_and_pools_go_too(start, backend):
    site = start("--workers", 2, backend=backend)
    with site.hold():
        children = children_of(site.process.pid)
        assert len(children) == (4 if backend == "pool" else 2)
        site.stop(signal.SIGKILL)
        wait_for(lambda: not any(map(is_running, children)), "its children to end")


def test_a_pool_that_ignores_term_goes_too_with_its_own_children(serve, write):
    program = write("pool", "#!/bin/sh\ntrap '' TERM\nsleep 60 &\necho pids $$ $!.\nwait\n")
    site = serve("--pool", program, "--processes", 1)
    pids = site.wait_for_log(r"pids (\d+) (\d+)\.").groups()
    site.stop(signal.SIGKILL)
    wait_for(lambda: not any(map(is_running, pids)), "the pool to end")


def limit_descriptors(soft, hard):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


def test_the_descriptor_limit_is_raised(start):
    site = start(preexec_fn=limit_descriptors(64, 512))
    assert resource.prlimit(site.workers()[0], resource.RLIMIT_NOFILE) == (512, 512)


def test_out_of_descriptors_it_pauses_quietly_and_recovers(start):
    site = start("--max-connections", 1000, preexec_fn=limit_descriptors(64, 64))
    (worker,) = site.workers()

    def sleeps():
        threads = os.listdir(f"/proc/{worker}/task")
        return sum(int(status_of(thread)["voluntary_ctxt_switches"]) for thread in threads)

    with contextlib.ExitStack() as crowd:
        early, *_ = [crowd.enter_context(site.connect()) for _ in range(80)]
        site.wait_for_log("Too many open files")
        before = sleeps()
        wait_for(lambda: sleeps() >= before + 10, "the loop to sleep, as a busy one would not")
        assert early.request("OPTIONS", "*").status == 200
        assert site.log.count("Too many open files") == 1
    assert site.get("/?say=well").text == "well"
    assert site.workers() == [worker]
