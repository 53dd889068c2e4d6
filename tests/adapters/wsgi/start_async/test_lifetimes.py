"""What is kept while a request is parked, and what is freed after it."""

import gc
import weakref

import pytest

import foregate
from harness.waiting import wait_for


class Token:
    """A listener, or anything else, that a weak reference can watch."""

    def __call__(self, context):
        pass


def wait_until_freed(references):
    wait_for(lambda: gc.collect() is None or not any(each() for each in references), "the freeing")


ENDINGS = {
    "complete": lambda site, visit: visit.context.complete(),
    "dispatch": lambda site, visit: visit.context.dispatch("/done"),
    "timeout": lambda site, visit: None,
    "reset": lambda site, visit: visit.client.reset(),
    "half-close": lambda site, visit: visit.client.half_close(),
    "view raises": lambda site, visit: None,
    "listener raises": lambda site, visit: visit.context.set_write_listener(lambda _: 1 / 0),
    "shutdown": lambda site, visit: site.server.close(),
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("stream_body", [False, True])
def test_every_ending_frees_the_context_its_listeners_and_environ(make_site, ending, stream_body):
    references = []

    def watched():
        token = Token()
        references.append(weakref.ref(token))
        return token

    def view(visit):
        context = visit.context
        references.extend(map(weakref.ref, [context, visit]))
        visit.environ["token"] = watched()
        context.cycle = (context, context.input, visit.environ, watched())
        context.add_listener(on_timeout=watched(), on_error=watched(), on_complete=watched())
        context.add_listener(on_complete=lambda _: visit)
        context.set_read_listener(watched(), watched())
        if ending != "listener raises":
            context.set_write_listener(watched())
        if ending == "view raises":
            raise LookupError

    timeout = 0.01 if ending == "timeout" else 0
    site = make_site(view, timeout=timeout, graceful_timeout=0.05, stream_body=stream_body)
    visit = site.park("POST", "/", b"abc")
    ENDINGS[ending](site, visit)
    assert visit.wait_for_end()[-1] == "complete"
    del visit
    wait_until_freed(references)


@pytest.mark.parametrize("server_is_up", [True, False])
def test_listeners_that_come_too_late_are_freed(site, server_is_up):
    visit, token = site.park(), Token()
    visit.context.complete()
    assert visit.wait_for_end() == ["complete"]
    if not server_is_up:
        site.server.close()
    visit.context.add_listener(on_complete=token)
    visit.context.set_read_listener(token)
    visit.context.set_write_listener(token)
    references = [weakref.ref(token), weakref.ref(visit.context)]
    del visit, token
    wait_until_freed(references)


def test_a_parked_request_keeps_its_context_but_not_environ(host_view):
    contexts, tokens = [], []

    def view(environ):
        environ["token"] = Token()
        tokens.append(weakref.ref(environ["token"]))
        tokens.append(weakref.ref(environ["wsgi.input"]))
        contexts.append(weakref.ref(foregate.start_async(environ, timeout=0)))
        return [b"begun, "]

    with host_view(view).connect() as client:
        client.send_request("POST", "/", b"abc")
        response = client.read_head()
        wait_until_freed(tokens)
        contexts[0]().write(b"and dropped")
        contexts[0]().complete()
        assert response.read() == b"begun, and dropped"


def test_input_may_outlive_its_context(site):
    visit = site.park("POST", "/", b"abc")
    source, reference = visit.context.input, weakref.ref(visit.context)
    visit.context.complete()
    del visit
    wait_until_freed([reference])
    with pytest.raises(BrokenPipeError):
        source.read()
