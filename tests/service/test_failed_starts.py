"""A failed start exits 3, and an app that cannot be imported 4. tests/settings has exit 2."""

import socket

import pytest

from harness.gateway import run_foregate


def test_a_port_in_use_exits_3(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        address = f"127.0.0.1:{other.getsockname()[1]}"
        result = run_foregate("--cgi", tmp_path, "--bind", address)
    assert result.returncode == 3
    assert f"cannot listen on {address}: Address already in use; stop what" in result.stderr


def test_the_socket_of_a_running_server_is_left_to_it(start, tmp_path):
    site = start(bind="unix:s")
    assert run_foregate("--cgi", tmp_path, "--bind", site.url).returncode == 3
    assert site.get().status == 200


def test_a_file_in_the_sockets_place_is_kept(write, tmp_path):
    file = write("notes", "precious")
    result = run_foregate("--cgi", ".", "-b", "unix:first", "-b", "unix:notes", cwd=tmp_path)
    assert result.returncode == 3
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_text() == "precious"


def test_a_pool_that_cannot_start_exits_3(write):
    result = run_foregate("--pool", write("app.fcgi", b"#!/bin/sh\r\n"), "-b", "127.0.0.1:0")
    assert result.returncode == 3
    assert "app.fcgi: its #! line ends in a carriage return" in result.stderr


def test_a_spool_that_cannot_be_written_exits_3(tmp_path):
    result = run_foregate("--cgi", tmp_path, "--spool-dir", "/proc", "-b", "127.0.0.1:0")
    assert result.returncode == 3
    assert "spool_dir: cannot make a file in /proc" in result.stderr


@pytest.mark.parametrize("mode", ["--check", "--workers=2"])
@pytest.mark.parametrize(
    ("source", "status", "cause"),
    [
        ("import absent_module", 4, "No module named 'absent_module'"),
        ("raise SystemExit(0)", 4, "SystemExit"),
        ("app = print", 4, "app has no application; try app:app"),
        ("import os; os._exit(0)", 3, "before it was ready"),
        ("import os; os.kill(os.getpid(), 9)", 3, "was killed by SIGKILL before it was ready"),
    ],
)
def test_an_app_that_does_not_load_ends_the_command(write, tmp_path, mode, source, status, cause):
    write("app.py", source)
    result = run_foregate("app", mode, "--bind", "127.0.0.1:0", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (status, "")
    assert cause in result.stderr
    assert "listening" not in result.stderr
