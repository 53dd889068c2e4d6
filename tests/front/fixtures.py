"""Fixtures for the folders whose tests use the probe."""

import contextlib
import functools

import pytest

from front.probe import BACKENDS, Probe


@pytest.fixture(params=BACKENDS)
def backend(request):
    return request.param


@pytest.fixture
def start(tmp_path):
    """Starts a probe with settings of its own."""
    with contextlib.ExitStack() as stack:
        yield lambda *arguments, backend="wsgi", **options: stack.enter_context(
            Probe(backend, tmp_path, *arguments, **options)
        )


@pytest.fixture(scope="session")
def shared_probes(tmp_path_factory):
    with contextlib.ExitStack() as stack:

        @functools.cache
        def running(backend):
            folder = tmp_path_factory.mktemp(backend)
            return stack.enter_context(Probe(backend, folder, mounts=("/", "/mount/point")))

        def clean(backend):
            running(backend).forget()
            return running(backend)

        yield clean


@pytest.fixture
def site(shared_probes, backend):
    """A probe on default settings, at `/` and `/mount/point`, over each backend in turn."""
    return shared_probes(backend)


@pytest.fixture
def front(shared_probes):
    """The same over one backend, for what is settled before any backend is chosen."""
    return shared_probes("wsgi")
