"""epoll or io_uring, whichever this build waits on. scripts/test runs these on both."""

import ctypes
import errno
import os
import re
import select
import struct
import subprocess
from pathlib import Path

import pytest

from harness.gateway import FOREGATE, run_foregate
from harness.waiting import LIMIT

BULKY_APP = """
    import itertools

    def application(environ, start_response):
        start_response("200 OK", [])
        return itertools.repeat(bytes(65536), int(environ["QUERY_STRING"]))
"""


@pytest.fixture(scope="module")
def io_backend():
    return re.search(r"; (epoll|io_uring);", run_foregate("--version").stdout)[1]


def refuse_io_uring():
    """Fails io_uring_setup in this process with EPERM, as Docker's seccomp profile does."""
    load, jump_if_equal, give = 0x20, 0x15, 0x06
    io_uring_setup, fail, allow = 425, 0x0005_0000, 0x7FFF_0000
    steps = [
        (load, 0, 0, 0),
        (jump_if_equal, 0, 1, io_uring_setup),
        (give, 0, 0, fail | errno.EPERM),
        (give, 0, 0, allow),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    prctl = ctypes.CDLL(None).prctl
    set_no_new_privs, set_seccomp, filter_mode = 38, 22, 2
    assert prctl(set_no_new_privs, *map(ctypes.c_ulong, (1, 0, 0, 0))) == 0
    assert prctl(set_seccomp, ctypes.c_ulong(filter_mode), program) == 0


def test_the_version_names_what_the_loops_wait_on(serve, tmp_path, io_backend):
    (worker,) = serve("--cgi", tmp_path, "--io-threads", 2).workers()
    held = [os.readlink(fd) for fd in Path(f"/proc/{worker}/fd").iterdir()]
    counts = {
        "epoll": held.count("anon_inode:[eventpoll]"),
        "io_uring": held.count("anon_inode:[io_uring]"),
    }
    assert counts == {"epoll": 0, "io_uring": 0, io_backend: 2}


def test_a_kernel_that_refuses_io_uring_stops_only_that_build(serve, tmp_path, io_backend):
    if io_backend == "epoll":
        assert serve("--cgi", tmp_path, preexec_fn=refuse_io_uring).get().status == 404
        return
    for mode in ("--check", "--workers=2"):
        result = subprocess.run(
            [FOREGATE, "--cgi", tmp_path, "--bind", "127.0.0.1:0", mode],
            preexec_fn=refuse_io_uring,
            capture_output=True,
            text=True,
            timeout=LIMIT,
        )
        assert result.returncode == 3
        assert "io_uring, which the kernel refuses (Operation not permitted)" in result.stderr
        assert "or build without FOREGATE_IO_URING" in result.stderr
        assert "Traceback" not in result.stderr


# io_uring reports a half-close to every wait, also to one for room to write.


def test_a_half_closed_client_gets_all_of_a_large_response(serve, write):
    write("app.py", BULKY_APP)
    with serve("app").connect() as connection:
        connection.send_request("GET", "/?512")
        response = connection.read_head()
        connection.half_close()
        assert len(response.read()) == 512 * 65536


def test_a_half_closed_client_that_does_not_read_meets_io_timeout(serve, write):
    write("app.py", BULKY_APP)
    with serve("app", "--io-timeout", "0.2").connect() as connection:
        connection.send_request("GET", "/?512")
        connection.read_head()
        connection.half_close()
        reset = select.poll()
        reset.register(connection.socket, 0)
        assert reset.poll(LIMIT * 1000)
