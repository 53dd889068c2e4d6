"""Installs the peers, the load generator and foregate, and compiles the C programs."""

import os
import subprocess
import sys
from pathlib import Path

BENCHMARKS = Path(__file__).resolve().parent.parent
CHECKOUT = BENCHMARKS.parent
VENV = CHECKOUT / "build/benchmarks/venv"
PROGRAMS = CHECKOUT / "build/benchmarks/programs"

DEBIAN_PACKAGES = (
    "build-essential",
    "libfcgi-dev",
    "lighttpd",
    "nginx",
    "python3-dev",
    "python3-venv",
    "wrk",
)
PYTHON_PACKAGES = ("fastpysgi", "flask", "granian", "uwsgi")


def run(*command: str | Path) -> None:
    """Run a step with its output on stderr, since stdout is for the report."""
    subprocess.run(command, stdout=sys.stderr, check=True)


def debian_field(package: str, field: str) -> str:
    """What dpkg records about a package; empty if it does not know the package."""
    query = ["dpkg-query", "--show", f"--showformat=${{{field}}}", package]
    return subprocess.run(query, capture_output=True, text=True).stdout


def install_peers() -> None:
    missing = [p for p in DEBIAN_PACKAGES if debian_field(p, "db:Status-Status") != "installed"]
    if missing:
        sudo = ["sudo"] if os.geteuid() else []
        apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        run(*apt, "update")
        run(*apt, "install", "--yes", "--no-install-recommends", *missing)
    if not (VENV / "bin/pip").exists():
        run(sys.executable, "-m", "venv", VENV)
    pip_install(*PYTHON_PACKAGES)


def install_foregate() -> Path:
    """Build the checkout as it is now, and return its command."""
    print("Building foregate", file=sys.stderr)
    pip_install(CHECKOUT)
    return VENV / "bin/foregate"


def pip_install(*requirements: str | Path) -> None:
    run(VENV / "bin/pip", "install", "--quiet", "--disable-pip-version-check", *requirements)


def compile_programs() -> None:
    PROGRAMS.mkdir(parents=True, exist_ok=True)
    for source in (BENCHMARKS / "programs").glob("*.c"):
        # With --as-needed, the CGI program does not pay for loading libfcgi.
        run("cc", "-O2", "-Wall", "-o", PROGRAMS / source.stem, source, "-Wl,--as-needed", "-lfcgi")
