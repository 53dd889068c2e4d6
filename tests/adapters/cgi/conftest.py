import os
import textwrap

import pytest

from harness.waiting import wait_for

# `await NAME` returns once the test has made that file. `mark NAME [PID]` is for `marked`.
PRELUDE = """#!/bin/sh
await() {{ until [ -e '{folder}'/$1 ] || [ ! -d /proc/{tester} ]; do sleep 0.02; done; }}
mark() {{ echo ${{2:-$$}} >> '{folder}'/$1; }}
ok() {{ printf 'Content-Type: text/plain\\n\\n'; }}
"""


@pytest.fixture
def script(write, tmp_path):
    """Makes a shell script in cgi-bin."""
    prelude = PRELUDE.format(folder=tmp_path, tester=os.getpid())
    return lambda name, text: write(f"cgi-bin/{name}", prelude + textwrap.dedent(text))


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
