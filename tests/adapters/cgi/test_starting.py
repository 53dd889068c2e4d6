"""Which files are run, by what, and what the log says of those that cannot be."""

import sys

import pytest

from harness.gateway import run_foregate

GREETING = b"printf 'Status: 200\\n\\nhello'\n"
PYTHON_GREETING = "print('Status: 200\\n\\npython', end='')\n"


@pytest.mark.parametrize(
    ("content", "mode", "mend"),
    [
        (b"#!/bin/sh\n" + GREETING, 0o644, r"no run bit.*chmod \+x"),
        (GREETING, 0o755, "no #! line"),
        (b"#!/bin/sh\r\n" + GREETING, 0o755, "carriage return; save it with Unix line ends"),
        (b"#!/usr/bin/env sh\r\n" + GREETING, 0o755, "carriage return"),
        (b"\xef\xbb\xbf#!/bin/sh\n" + GREETING, 0o755, "byte-order mark; save it"),
        (b"#! /opt/gone/perl -w\n", 0o755, "interpreter /opt/gone/perl is missing; install it"),
        (b"#!/usr/bin/env gone-perl\n", 0o755, "interpreter gone-perl is missing; install it"),
        (b"#!/bin/sh\nexit 3\n", 0o755, "exited with status 3 and sent no response head"),
        (b"#!/bin/sh\nkill -KILL $$\n", 0o755, "killed by SIGKILL and sent no response head"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_script_that_cannot_run_is_502_with_the_mend(site, write, content, mode, mend):
    write("cgi-bin/broken", content, mode)
    write("cgi-bin/sound", b"#!/bin/sh\n" + GREETING)
    gateway = site("--processes", 1)
    response = gateway.get("/broken")
    assert (response.status, response.text) == (502, "502 Bad Gateway\n")
    gateway.wait_for_log(f"error: .*cgi-bin/broken: .*{mend}")
    assert gateway.get("/sound").text == "hello"


def test_what_is_not_a_script_is_404(site, script, write):
    write("cgi-bin/passwords.txt", "secret")
    write("outside", b"#!/bin/sh\n" + GREETING)
    script(".hidden", "ok")
    script("folder/inner", "ok")
    gateway = site()
    files = ["/passwords.txt", "/passwords.txt/x", "/.hidden", "/missing", "/" + "a" * 5000]
    for target in [*files, "/", "/folder", "/folder/", "/../outside", "/%2e%2e%2foutside"]:
        assert gateway.get(target).text == "404 Not Found\n", target


def test_stderr_is_logged_with_the_scripts_name(site, script):
    script("noisy", r"head -c 200000 /dev/zero | tr '\0' x >&2; printf '\none\n\033two' >&2; ok")
    gateway = site()
    assert gateway.get("/noisy").status == 200
    gateway.wait_for_log(r"cgi-bin/noisy: one\n.*cgi-bin/noisy: \\x1btwo\n")


@pytest.mark.parametrize(
    ("first_line", "mode"),
    [
        ("", 0o644),
        ("", 0o755),
        ("#!/bin/sh\n", 0o644),
        ("#!C:/Python/python.exe\r\n", 0o755),
        ("#!/usr/bin/env gone-python\n", 0o755),
        ("\ufeff#!/bin/sh\n", 0o755),
    ],
)
def test_interpreters_run_scripts_without_a_usable_first_line(site, write, first_line, mode):
    write("cgi-bin/old.py", (first_line + PYTHON_GREETING).encode(), mode)
    assert site("--interpreters", f".py={sys.executable}").get("/old.py/a").text == "python"


def test_a_usable_first_line_beats_interpreters(site, write):
    write("cgi-bin/safe.pl", '#!/usr/bin/perl -T\nprint "Status: 200\\n\\ntaint ${^TAINT}";')
    assert site("--interpreters", ".pl=perl").get("/safe.pl").text == "taint 1"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--cgi", "gone"], "gone is neither a program nor a folder"),
        (["--cgi", ".", "--interpreters", ".x=gone"], 'interpreters: no program "gone"'),
        (["--cgi", ".", "--interpreters", ".x=./plain"], "plain: it has no run bit"),
    ],
)
def test_a_wrong_setting_exits_2(write, tmp_path, arguments, complaint):
    write("plain", "text")
    result = run_foregate("--check", *arguments, cwd=tmp_path)
    assert result.returncode == 2
    assert complaint in result.stderr
