import itertools
import os
import textwrap
from urllib.parse import quote

import pytest

from adapters.cgi.warmth import LAUNCHERS, warm_up
from harness.waiting import wait_for

# `await NAME` returns once the test has made that file. `mark NAME [PID]` is for `marked`.
PRELUDE = """#!/bin/sh
await() {{ until [ -e '{folder}'/$1 ] || [ ! -d /proc/{tester} ]; do sleep 0.02; done; }}
mark() {{ echo ${{2:-$$}} >> '{folder}'/$1; }}
ok() {{ printf 'Content-Type: text/plain\\n\\n'; }}
"""


@pytest.fixture(params=["cold", *LAUNCHERS])
def mode(request):
    """Every test runs cold, and with its scripts forked from each kind of warm interpreter."""
    return request.param


@pytest.fixture
def launchers():
    """The scripts that are to be warm when a gateway starts."""
    return []


@pytest.fixture
def script(write, tmp_path, mode, launchers):
    """Makes a shell script in cgi-bin. To be warm, it is one that becomes that shell script."""
    prelude = PRELUDE.format(folder=tmp_path, tester=os.getpid())

    def make(name, text):
        text = prelude + textwrap.dedent(text)
        if mode == "cold":
            return write(f"cgi-bin/{name}", text)
        shell_script = write(f"shell/{name}", text)
        launchers.append(write(f"cgi-bin/{name}", LAUNCHERS[mode].replace("@", str(shell_script))))
        return launchers[-1]

    return make


@pytest.fixture
def serve(serve, mode, launchers, tmp_path):
    def start(*arguments, **options):
        if mode == "cold":
            return serve(*arguments, **options)
        gateway = serve(*arguments, "--warm", **options)
        routes = [value for flag, value in itertools.pairwise(arguments) if flag == "--cgi"]
        for route, launcher in itertools.product(routes, launchers):
            mount, _, target = route.rpartition("=")
            if launcher.is_relative_to(tmp_path / target) and not launcher.name.startswith("."):
                name = launcher.relative_to(tmp_path / target)
                warm_up(gateway, f"{mount}/{quote(str(name))}")
        return gateway

    return start


@pytest.fixture
def site(serve, tmp_path):
    """Serves cgi-bin at the root."""
    (tmp_path / "cgi-bin").mkdir(exist_ok=True)
    return lambda *flags, **options: serve("--cgi", "cgi-bin", *flags, **options)


@pytest.fixture
def marked(tmp_path):
    """Waits for a script's `mark`, and gives the process that it names."""

    def read(name):
        path = tmp_path / name
        return int(wait_for(lambda: path.exists() and path.read_text(), f"the mark {name}"))

    return read


@pytest.fixture
def variables(script):
    """Makes the script `env`, and gives a reader of its response."""
    script("env", "ok; cat /proc/$$/environ")
    return lambda response: dict(pair.split("=", 1) for pair in response.text.split("\0")[:-1])
