"""Installs the peers, the load generator and foregate, and compiles the programs."""

import os
import subprocess
import sys
from pathlib import Path

BENCHMARKS = Path(__file__).resolve().parent.parent
CHECKOUT = BENCHMARKS.parent
VENV = CHECKOUT / "build/benchmarks/venv"
PROGRAMS = CHECKOUT / "build/benchmarks/programs"
LIBRARY = CHECKOUT / "build/benchmarks/library"

DEBIAN_PACKAGES = (
    "apache2",
    "build-essential",
    "cmake",
    "gitweb",
    "libcgi-pm-perl",
    "libcrypt-dev",
    "libfcgi-dev",
    "libpcre2-dev",
    "libssl-dev",
    "liburing-dev",
    "lighttpd",
    "mariadb-server",
    "mercurial",
    "nginx",
    "ninja-build",
    "php-fpm",
    "php-mysql",
    "python3-dev",
    "python3-venv",
    "wordpress",
    "wordpress-theme-twentytwentythree",
    "wrk",
)
PYTHON_PACKAGES = (
    "fastpysgi",
    "flask",
    "granian",
    "httptools",
    "starlette",
    "uvicorn",
    "uvloop",
    "uwsgi",
)


def run(*command: str | Path) -> None:
    """Run a step with its output on stderr, since stdout is for the report."""
    subprocess.run(command, stdout=sys.stderr, check=True)


def output(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout.strip()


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


def install_library(io_uring: bool) -> Path:
    """Build what has changed in the checkout's C++ library, and return its prefix."""
    folder = library_folder(io_uring)
    print(f"Building the library for {folder.name}", file=sys.stderr)
    pip_install("libboost-headers")  # The wheel's Boost, whatever the system has.
    boost = output(VENV / "bin/python", "-c", "import libboost_headers as p; print(*p.__path__)")
    cmake_build(
        CHECKOUT,
        folder / "build",
        "-DCMAKE_INSTALL_MESSAGE=NEVER",
        "-DFOREGATE_PYTHON=OFF",
        f"-DFOREGATE_IO_URING={'ON' if io_uring else 'OFF'}",
        f"-Dlibboost_headers_folder={boost}",
    )
    run("cmake", "--install", folder / "build", "--prefix", folder / "prefix")
    return folder / "prefix"


def compile_handlers(prefix: Path | None, io_uring: bool) -> Path:
    """Build the C++ program against the library in `prefix`, or else against the checkout's."""
    folder = library_folder(io_uring) / "handlers"
    search = f"-DCMAKE_PREFIX_PATH={prefix or install_library(io_uring)}"
    # CMake would otherwise keep to the package that it found last time.
    cmake_build(BENCHMARKS / "programs/handlers", folder, "-Uforegate_DIR", search)
    return folder / "hello_handlers"


def library_folder(io_uring: bool) -> Path:
    return LIBRARY / ("io_uring" if io_uring else "epoll")


def cmake_build(source: Path, folder: Path, *options: str) -> None:
    release = ("-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON")
    run("cmake", "-S", source, "-B", folder, "-GNinja", "--log-level=WARNING", *release, *options)
    run("cmake", "--build", folder, "--parallel", str(len(os.sched_getaffinity(0))))


def pip_install(*requirements: str | Path) -> None:
    run(VENV / "bin/pip", "install", "--quiet", "--disable-pip-version-check", *requirements)


def compile_programs() -> None:
    PROGRAMS.mkdir(parents=True, exist_ok=True)
    for source in (BENCHMARKS / "programs").glob("*.c"):
        # With --as-needed, the CGI program does not pay for loading libfcgi.
        run("cc", "-O2", "-Wall", "-o", PROGRAMS / source.stem, source, "-Wl,--as-needed", "-lfcgi")
