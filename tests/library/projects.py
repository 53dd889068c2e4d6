"""Drives CMake, and says how to run what it makes."""

import contextlib
import fcntl
import os
import subprocess
import sys
from pathlib import Path

import pytest

# The first test to run may have to build the library.
allow_for_builds = pytest.mark.timeout(1200)

# As with the tests' own environment activated.
WITH_OUR_PYTHON = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


@contextlib.contextmanager
def locked(path):
    with path.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def run(*command, status=0, **options):
    """Returns its output."""
    result = subprocess.run(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )
    assert result.returncode == status, result.stdout
    return result.stdout


def configure_project(folder, prefix, status=0):
    return run(
        *("cmake", "-S", folder, "-B", folder / "build", f"-DCMAKE_PREFIX_PATH={prefix}"),
        f"-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror {os.environ.get('CXXFLAGS', '')}",
        "-DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON",  # Or our headers could not warn.
        status=status,
    )


def build_project(folder, prefix):
    output = configure_project(folder, prefix)
    output += run("cmake", "--build", folder / "build")
    assert "warning" not in output.lower(), output
