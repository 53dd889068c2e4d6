"""on_timeout, on_error and on_complete."""

import threading

import pytest

from harness.waiting import wait_for


def test_they_are_called_in_order_with_the_one_hashable_context(site):
    visit, calls = site.park(), []
    visit.context.add_listener()
    for index in range(3):
        visit.context.add_listener(on_complete=lambda c, index=index: calls.append((index, c)))
    visit.context.complete()
    wait_for(lambda: len(calls) == 3)
    assert [index for index, _ in calls] == [0, 1, 2]
    assert {context for _, context in calls} == {visit.environ["foregate.context"]}


def test_none_runs_before_the_view_has_returned(make_site, gate):
    site = make_site(lambda visit: gate.sleep(), threads=4)
    visit, calls = site.enter("POST", "/", b"abc"), []
    visit.context.set_write_listener(calls.append)
    visit.context.set_read_listener(calls.append)
    site.settle()
    assert calls == []
    gate.open()
    wait_for(lambda: len(calls) == 2)


def test_those_of_one_request_run_one_at_a_time(make_site, gate):
    site = make_site(threads=4)
    visit = site.enter()
    visit.context.set_write_listener(lambda _: gate.sleep())
    gate.wait_for_arrivals()
    visit.context.complete()
    assert visit.client.read_response().status == 200
    site.settle()
    assert visit.heard == []
    gate.open()
    assert visit.wait_for_end() == ["complete"]


def test_they_run_on_the_apps_threads(make_site):
    threads = []
    visit = make_site(lambda visit: threads.append(threading.get_ident())).park()
    visit.context.add_listener(on_complete=lambda _: threads.append(threading.get_ident()))
    visit.context.complete()
    wait_for(lambda: len(threads) == 2)
    assert threads[0] == threads[1]


@pytest.mark.parametrize("error", [LookupError, SystemExit])
@pytest.mark.parametrize("event", ["on_timeout", "on_error", "on_complete"])
def test_one_that_raises_is_logged_and_the_next_still_runs(make_site, event, error):
    calls = []

    def fail(context):
        raise error("from a listener")

    def view(visit):
        visit.context.add_listener(**{event: fail})
        visit.context.add_listener(**{event: calls.append})

    site = make_site(view, timeout=0 if event == "on_error" else 0.01)
    visit = site.park()
    if event == "on_error":
        visit.client.reset()
    assert wait_for(lambda: calls) == [visit.context]
    assert not isinstance(visit.context.error, error)
    assert "GET /: a listener failed" in site.server.log
    assert f"{error.__name__}: from a listener" in site.server.log


def test_on_error_finds_the_error_and_can_no_longer_answer(make_site):
    seen = []

    def answer(context):
        seen.append(type(context.error))
        context.complete()
        try:
            context.write(b"all is well")
        except BrokenPipeError:
            seen.append("too late")

    def view(visit):
        visit.context.add_listener(on_error=answer)
        raise LookupError

    visit = make_site(view).enter()
    assert visit.client.read_response().status == 500
    visit.wait_for_end()
    assert seen == [LookupError, "too late"]


@pytest.mark.parametrize("server_is_up", [True, False])
def test_one_that_is_added_after_the_end_hears_of_it(site, server_is_up):
    visit, heard = site.park(), []
    visit.client.reset()
    visit.wait_for_end()
    if not server_is_up:
        site.server.close()
    visit.context.add_listener(
        on_error=lambda context: heard.append(type(context.error)),
        on_complete=lambda _: heard.append("complete"),
    )
    wait_for(lambda: "complete" in heard)
    assert heard == [ConnectionResetError, "complete"]


def test_one_may_add_another(site):
    visit, calls = site.park(), []
    visit.context.add_listener(on_complete=lambda c: c.add_listener(on_complete=calls.append))
    visit.context.complete()
    assert wait_for(lambda: calls) == [visit.context]


def test_read_and_write_listeners_that_come_too_late_are_never_called(site):
    visit, calls = site.park("POST", "/", b"abc"), []
    visit.context.complete()
    visit.context.set_read_listener(calls.append, calls.append)
    visit.context.set_write_listener(calls.append)
    visit.wait_for_end()
    site.settle()
    assert calls == []


def test_a_write_listener_that_meets_the_end_is_not_logged(site, gate):
    visit = site.park()
    visit.context.set_write_listener(lambda context: gate.sleep() or context.write(b"late"))
    gate.wait_for_arrivals()
    visit.context.complete()
    gate.open()
    assert (visit.wait_for_end(), site.server.log) == (["complete"], "")
