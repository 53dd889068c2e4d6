"""examples/cpp/embed."""

import re

import pytest

from harness.gateway import CHECKOUT
from library.projects import WITH_OUR_PYTHON, allow_for_builds
from service.pausing import paused

pytestmark = allow_for_builds


@pytest.fixture
def embed(serve, build):
    program = build(CHECKOUT / "examples/cpp/embed")
    return lambda **env: serve(
        "127.0.0.1:0",
        bind=None,
        command=[program],
        cwd=program.parents[1],
        env=WITH_OUR_PYTHON | env,
    )


@pytest.mark.parametrize(
    ("path", "text", "is_filtered"),
    [
        ("/", "Hello from Flask\n", True),
        ("/later", "Hello from C\\+\\+\n", False),
        ("/hello", "Hello from C\\+\\+\n", False),
        ("/space", "\\d+ bytes are free\n", True),
        ("/cgi-bin/hello.sh", "Hello from CGI\n", False),
    ],
)
def test_each_route_answers(embed, path, text, is_filtered):
    site = embed()
    response = site.get(path)
    assert re.fullmatch(text, response.text)
    assert response.headers.get_all("Cache-Control") == (["no-store"] if is_filtered else None)
    assert site.stop() == 0
    assert "error" not in site.log


def test_every_worker_has_an_interpreter(embed):
    site = embed(WEB_CONCURRENCY="3")
    workers = set(site.workers())
    assert len(workers) == 3
    for worker in workers:
        with paused(workers - {worker}):
            assert site.get("/later").text == "Hello from C++\n"
    assert site.stop() == 0
