import pytest

from harness.gateway import run_foregate

APP = """
import os

def make(text="hello"):
    def application(environ, start_response):
        start_response("200 OK", [])
        name = environ["QUERY_STRING"]
        return [(os.environ.get(name, "unset") if name else text).encode()]
    return application

application = make()
"""


@pytest.fixture(autouse=True)
def programs(write):
    """`hello` and `show.cgi` answer `?NAME` with that variable, here and in `site/`."""
    script = '#!/bin/sh\nprintf "Content-Type: text/plain\\n\\n%s" "$(printenv "$QUERY_STRING")"\n'
    for folder in (".", "site"):
        write(f"{folder}/hello.py", APP)
        write(f"{folder}/show.cgi", script)


@pytest.fixture
def check(tmp_path):
    return lambda *arguments, env=None: run_foregate(*arguments, "--check", cwd=tmp_path, env=env)


@pytest.fixture
def mistake(check):
    """Returns the one line with which the command exits 2."""

    def message(*arguments, env=None):
        result = check(*arguments, env=env)
        assert (result.returncode, result.stdout) == (2, ""), result.stderr
        (line,) = result.stderr.splitlines()
        return line.removeprefix("foregate: ")

    return message
