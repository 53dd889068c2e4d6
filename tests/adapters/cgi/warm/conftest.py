import re
import subprocess
from dataclasses import dataclass

import pytest

from harness.waiting import wait_for


@pytest.fixture
def mode():
    """These tests say for themselves what is warm."""
    return "cold"


@dataclass
class Twins:
    """One folder of scripts, served cold and warm. A script names its parent in X-Parent."""

    cold: object
    warm: object

    def interpreter(self, response):
        """What the log says of the interpreter that forked a script. Nothing if it ran cold."""
        pid = response.headers["X-Parent"]
        return re.search(rf"process {pid} has preloaded \[(.*)\] and not \[(.*)\]", self.warm.log)

    def warm_up(self, target, preloaded="", refused=""):
        def is_ready():
            match = self.interpreter(self.warm.get(target))
            return match and set(preloaded.split()) <= set(match[1].split()) and refused in match[2]

        wait_for(is_ready, f"{target} to be warm")

    def get_warm(self, target, body=None, headers=None):
        response = self.warm.request("POST" if body else "GET", target, body, headers)
        assert self.interpreter(response), "it ran cold"
        return response.text

    def same(self, target, body=None, headers=None):
        """The text that a cold run and a warm one both give."""
        text = self.get_warm(target, body, headers)
        assert text == self.cold.request("POST" if body else "GET", target, body, headers).text
        return text


@pytest.fixture
def twins(site):
    return lambda *flags: Twins(site(*flags), site(*flags, "--warm", "--log-level", "debug"))


@pytest.fixture
def python(write):
    """Makes a Python script that has sent its head, with `os` and `sys` imported."""

    def make(text, name="s", first_line="#!/usr/bin/python3"):
        body = write("body", text).read_text()
        head = "import os, sys; print(f'X-Parent: {os.getppid()}\\n', flush=True)"
        return write(f"cgi-bin/{name}", f"{first_line}\n{head}\n{body}".encode())

    return make


@pytest.fixture
def perl(write):
    """Makes a Perl script that has sent its head."""

    def make(text, name="s", first_line="#!/usr/bin/perl"):
        body = write("body", text).read_text()
        head = r'syswrite STDOUT, "X-Parent: " . getppid . "\n\n";'
        return write(f"cgi-bin/{name}", f"{first_line}\n{head}\n{body}".encode())

    return make


@pytest.fixture
def virtualenv(tmp_path):
    """Gives the #! line of a new one, and the folder of its libraries."""
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", tmp_path / "v"], check=True)
    return f"#!{tmp_path}/v/bin/python", next(tmp_path.glob("v/lib/*/site-packages"))
