"""Many requests, and many threads."""

import contextlib
import random
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException

import pytest


def test_hundreds_are_parked_on_two_threads_while_others_are_answered(make_site):
    site = make_site(threads=2)
    visits = [site.enter() for _ in range(400)]
    site.settle()
    for index, visit in enumerate(visits):
        visit.context.write(b"%d" % index)
        visit.context.complete()
    assert [int(visit.client.read_response().body) for visit in visits] == list(range(400))


def test_writes_from_several_threads_stay_whole_and_in_order(site):
    visit = site.park()

    def write_lines(name):
        for index in range(500):
            visit.context.write(b"%d %d %s\n" % (name, index, b"x" * 300))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_lines, range(4)))
    visit.context.complete()
    lines = [line.split() for line in visit.client.read_response().body.splitlines()]
    for name in range(4):
        assert [int(line[1]) for line in lines if int(line[0]) == name] == list(range(500))


def drain(context):
    while context.input.is_ready():
        context.input.read()


ACTIONS = [
    lambda c: c.write(b"x"),
    lambda c: c.write(bytes(300_000)),
    lambda c: c.start_response("202 Accepted", []),
    lambda c: c.complete(),
    lambda c: c.dispatch("/done"),
    lambda c: c.dispatch("/again"),
    lambda c: c.is_ready(),
    lambda c: c.input.is_ready(),
    lambda c: c.input.read(10),
    lambda c: c.add_listener(on_timeout=id, on_error=id, on_complete=id),
    lambda c: c.add_listener(on_timeout=lambda c: c.complete()),
    lambda c: c.set_read_listener(drain, id),
    lambda c: c.set_write_listener(lambda c: c.is_ready() and c.write(b"y")),
]


def act(context, seed):
    for action in random.Random(seed).choices(ACTIONS, k=3):
        with contextlib.suppress(RuntimeError, BrokenPipeError):
            action(context)


@pytest.mark.parametrize("stream_body", [False, True])
@pytest.mark.parametrize("seed", [1, 2])
def test_any_order_of_calls_ends_each_request_once(make_site, seed, stream_body):
    work = []

    def view(visit):
        if visit.environ["PATH_INFO"] == "/":
            name = visit.environ["QUERY_STRING"]
            work.extend(actors.submit(act, visit.context, f"{name} {i}") for i in range(3))
            act(visit.context, name)

    def call(index):
        chance = random.Random(f"{seed} {index}")
        with site.server.connect() as client:
            client.send_request("POST", f"/?{seed}.{index}", bytes(chance.choice([0, 30, 30_000])))
            chance.choice([client.reset, client.half_close, *[lambda: None] * 4])()
            with contextlib.suppress(HTTPException, ConnectionError, ValueError):
                return client.read_response().status
        return None

    site = make_site(view, timeout=0.02, threads=3, stream_body=stream_body)
    with ThreadPoolExecutor(4) as actors, ThreadPoolExecutor(6) as clients:
        statuses = set(clients.map(call, range(250)))
        site.server.close()
    assert {200, 201} <= statuses <= {200, 201, 202, 500, None}
    assert [each.result() for each in work] == [None] * len(work)
    assert {heard.count("complete") for heard in site.records} == {1}
