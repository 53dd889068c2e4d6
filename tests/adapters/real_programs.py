"""Finds the programs from Debian that the adapters are tested with."""

import glob
from pathlib import Path


def installed(pattern, package):
    """The last path that matches. Without one the test fails."""
    paths = sorted(glob.glob(pattern))
    assert paths, f"{pattern} is missing; install the Debian package {package}"
    return Path(paths[-1])
