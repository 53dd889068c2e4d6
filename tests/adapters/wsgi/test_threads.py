import contextlib
import threading

import pytest

from harness.waiting import wait_for


@pytest.fixture
def ran():
    return []


@pytest.fixture
def site(host_view, ran):
    """Serves /app/NAME, which first calls the keyword NAME of `steps`, if there is one."""

    def start(steps, **settings):
        def view(environ):
            name = environ["PATH_INFO"][1:]
            ran.append(name)
            steps.get(name, lambda: None)()
            return [name.encode()]

        return host_view(view, path="/app", io_threads=1, **settings)

    return start


@pytest.fixture
def ask():
    """Sends a request, and returns its connection once the server has seen it."""
    with contextlib.ExitStack() as stack:

        def send(server, name):
            connection = stack.enter_context(server.connect())
            connection.send_request("GET", f"/app/{name}")
            catch_up(server)
            return connection

        yield send


def catch_up(server):
    """The one loop answers this itself, after whatever reached it earlier."""
    assert server.get("/unrouted").status == 404


@pytest.mark.parametrize("manner", ["sleep", "burn"])
def test_a_view_that_blocks_does_not_stall_the_others(site, ask, gate, manner):
    server = site({"slow": getattr(gate, manner)})
    slow = ask(server, "slow")
    gate.wait_for_arrivals()
    assert [server.get(f"/app/{n}").text for n in range(5)] == list("01234")
    gate.open()
    assert slow.read_response().text == "slow"


@pytest.mark.parametrize("manner", ["sleep", "burn"])
def test_finished_responses_do_not_wait_behind_a_slow_view(site, ask, make_gate, manner):
    first, last = make_gate(), make_gate()
    server = site({"first": first.sleep, "last": getattr(last, manner)}, threads=1)
    connections = [ask(server, name) for name in ("first", "quick", "last")]
    first.open()
    assert [c.read_response().text for c in connections[:2]] == ["first", "quick"]
    last.open()
    assert connections[2].read_response().text == "last"


def test_requests_that_arrive_together_each_get_a_thread(site):
    everyone = threading.Barrier(16)
    server = site({"meet": lambda: everyone.wait(30)})
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(server.connect()) for _ in range(16)]
        for _ in range(20):
            for connection in connections:
                connection.send_request("GET", "/app/meet")
            assert [c.read_response().text for c in connections] == ["meet"] * 16


def test_requests_beyond_the_limit_wait_for_a_thread(site, ask, gate):
    server = site({"slow": gate.sleep}, threads=3)
    connections = [ask(server, "slow") for _ in range(8)]
    gate.wait_for_arrivals(3)
    gate.open()
    assert [c.read_response().text for c in connections] == ["slow"] * 8
    assert len(set(gate.arrivals)) == 3


def test_queued_requests_run_in_order(site, ask, gate, ran):
    server = site({"slow": gate.sleep}, threads=1)
    connections = [ask(server, name) for name in ("slow", "a", "b", "c")]
    gate.open()
    connections[-1].read_response()
    assert ran == ["slow", "a", "b", "c"]


def test_thread_locals_live_as_long_as_their_thread(host_view, gate):
    local, ends = threading.local(), []

    class Counter(list):
        def __del__(self):
            ends.append(len(self))

    def view(environ):
        if not hasattr(local, "counter"):
            local.counter = Counter()
        local.counter.append(1)
        return [b"%d" % len(local.counter)]

    server = host_view(view, threads=1)
    assert [server.get().text for _ in range(3)] == ["1", "2", "3"]
    server.close()
    assert wait_for(lambda: ends) == [3]


def test_a_stuck_view_gets_504_and_its_late_answer_goes_nowhere(host_view, gate):
    def view(environ):
        if environ["QUERY_STRING"]:
            gate.sleep()
        else:
            gate.open()
        return [environ["RAW_URI"].encode()]

    server = host_view(view, timeout=0.5)
    with server.connect() as connection:
        assert connection.request("GET", "/?stuck").status == 504
        assert [connection.request("GET", f"/{n}").text for n in range(2)] == ["/0", "/1"]
    server.wait_for_log("the app sent no response head within timeout")


def test_time_in_the_queue_does_not_count_towards_timeout(site, ask, gate):
    server = site({"slow": gate.sleep}, threads=1, timeout=0.5)
    slow, queued = ask(server, "slow"), ask(server, "queued")
    assert slow.read_response().status == 504
    threading.Timer(0.6, gate.open).start()
    assert queued.read_response().text == "queued"


def test_timeout_never_cuts_a_live_stream(host_view, gate):
    def view(environ):
        yield b"first "
        threading.Timer(0.8, gate.open).start()
        gate.sleep()
        yield b"last"

    assert host_view(view, timeout=0.5).get().text == "first last"


def test_a_request_that_waits_too_long_gets_503_and_never_runs(site, ask, gate, ran):
    server = site({"slow": gate.sleep}, threads=1, queue_timeout=0.5)
    slow = ask(server, "slow")
    refused = server.get("/app/refused")
    assert (refused.status, refused.headers["Retry-After"]) == (503, "5")
    assert "within queue_timeout" in server.log
    gate.open()
    assert slow.read_response().text == "slow"
    assert server.get("/app/next").text == "next"
    assert ran == ["slow", "next"]


def test_a_request_that_is_reset_in_the_queue_never_runs(site, ask, gate, ran):
    server = site({"slow": gate.sleep}, threads=1)
    ask(server, "slow")
    ask(server, "reset").reset()
    half_closed = ask(server, "half-closed")
    half_closed.half_close()
    catch_up(server)
    gate.open()
    assert half_closed.read_response().text == "half-closed"
    assert ran == ["slow", "half-closed"]
