"""Finds the programs from Debian that the adapters are tested with."""

import glob
import os
import subprocess
from pathlib import Path

from harness.waiting import LIMIT


def installed(pattern, package):
    """The last path that matches. Without one the test fails."""
    paths = sorted(glob.glob(pattern))
    assert paths, f"{pattern} is missing; install the Debian package {package}"
    return Path(paths[-1])


def git(*arguments):
    return subprocess.check_output(
        [installed("/usr/bin/git", "git"), "-c", "user.name=A", "-c", "user.email=a@b", *arguments],
        env={"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"},
        text=True,
        timeout=LIMIT,
    )


def commit(folder, subject):
    git("-C", folder, "add", ".")
    git("-C", folder, "commit", "-qm", subject)
