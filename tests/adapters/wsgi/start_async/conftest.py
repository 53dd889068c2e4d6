"""A site whose view parks each request and hands its context to the test."""

import contextlib
import queue

import pytest

import foregate
from harness.waiting import LIMIT, wait_for


class Visit:
    """One parked request, from both sides."""

    def __init__(self, context, environ):
        self.context = context
        self.environ = environ
        self.client = None
        self.heard = heard = []
        context.add_listener(
            on_timeout=lambda _: heard.append("timeout"),
            on_error=lambda _: heard.append("error"),
            on_complete=lambda _: heard.append("complete"),
        )

    def wait_for_end(self):
        """Returns what the listeners heard."""
        wait_for(lambda: "complete" in self.heard, "on_complete")
        return self.heard


class Site:
    """`/done` answers at once. Any other path parks, and returns what `view(visit)` does."""

    def __init__(self, host, view, *, timeout=0, status="200 OK", headers=(), routes=(), **options):
        self.records = records = []
        self._arrivals = arrivals = queue.SimpleQueue()
        self._clients = contextlib.ExitStack()

        def parking(environ, start_response):
            visit = Visit(foregate.start_async(environ, timeout=timeout), environ)
            records.append(visit.heard)
            arrivals.put(visit)
            start_response(status, list(headers))
            return view(visit) or []

        def done(environ, start_response):
            start_response("201 Created", [])
            return [b"done"]

        own = [foregate.Route("/", app=parking), foregate.Route("/done", app=done)]
        self.server = host([*own, *routes], **{"threads": 1, **options})

    def connect(self):
        return self._clients.enter_context(self.server.connect())

    def next_visit(self, client=None):
        visit = self._arrivals.get(timeout=LIMIT)
        visit.client = client
        return visit

    def enter(self, method="GET", target="/", body=None, headers=None):
        """Returns while the view may still be running."""
        client = self.connect()
        client.send_request(method, target, body, headers)
        return self.next_visit(client)

    def park(self, *request, **options):
        visit = self.enter(*request, **options)
        self.settle()
        return visit

    def settle(self):
        """On one thread, the views and listeners that were due have run when this returns."""
        assert self.server.get("/done").body == b"done"

    def close(self):
        self._clients.close()
        self.server.close()


@pytest.fixture
def make_site(host):
    """After the test, every context must have heard on_complete, once and last."""
    sites = []

    def make(view=lambda visit: None, **options):
        sites.append(Site(host, view, **options))
        return sites[-1]

    yield make
    for site in sites:
        site.close()
        for heard in site.records:
            wait_for(lambda heard=heard: "complete" in heard, "on_complete")
            assert heard.index("complete") == len(heard) - 1


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture
def gate(make_site, make_gate):
    """It opens before the sites close."""
    gate = make_gate()
    yield gate
    gate.open()
