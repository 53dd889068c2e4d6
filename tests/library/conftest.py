"""Builds programs against the installed package, outside the checkout, as a user would.

$FOREGATE_PREFIX names the install, as scripts/test has it. Without that, these tests make one
from build/library. $CXXFLAGS reaches the programs.
"""

import os
import shutil
import sys
from pathlib import Path

import pytest

from harness.gateway import CHECKOUT
from library.projects import build_project, locked, run


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    """A folder that all of pytest's processes share."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "library"
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture(scope="session")
def prefix(workshop):
    if given := os.environ.get("FOREGATE_PREFIX"):
        return Path(given).absolute()
    folder, installed = CHECKOUT / "build/library", workshop / "prefix"
    with locked(workshop / "prefix.lock"):
        if not installed.exists():
            options = ["-DCMAKE_BUILD_TYPE=None", f"-DPython_EXECUTABLE={sys.executable}"]
            run("cmake", "-S", CHECKOUT, "-B", folder, "-G", "Ninja", *options)
            run("cmake", "--build", folder, "--parallel", os.cpu_count())
            run("cmake", "--install", folder, "--prefix", installed)
    return installed


@pytest.fixture(scope="session")
def build(workshop, prefix):
    """Copies a project, builds it once, and returns its program, which has the folder's name."""

    def build_once(source):
        copy = workshop / source.name
        program = copy / "build" / source.name
        with locked(copy.with_suffix(".lock")):
            if not program.exists():
                shutil.copytree(source, copy, dirs_exist_ok=True)
                build_project(copy, prefix)
        return program

    return build_once
