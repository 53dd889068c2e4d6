"""A client's text stays text, and log_level says what is logged."""

import os
import re
import socket
import subprocess

import pytest

from harness.client import Connection
from harness.gateway import FOREGATE

CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"
FORGERY = "%0a2030-01-01T00:00:00Z%20%5b1%5d%20error:%20forged%1b%5b2J%c2%9b2J%0d"


def assert_inert(log):
    assert "forged" in log
    assert not re.search(CONTROLS, log)
    assert not re.search("^2030", log, re.MULTILINE)


def test_a_clients_text_in_a_traceback_cannot_forge_a_line(serve, write):
    write(
        "app.py",
        """
        def application(environ, start_response):
            raise ValueError(environ["PATH_INFO"].encode("latin-1").decode())
        """,
    )
    site = serve("app")
    assert site.get(f"/{FORGERY}").text == "500 Internal Server Error\n"
    site.wait_for_log("ValueError")
    assert_inert(site.log)


def test_a_clients_text_on_a_scripts_stderr_cannot_forge_a_line(serve, write):
    site = serve("--cgi", write("script", '#!/bin/sh\nprintf "%s end" "$PATH_INFO" >&2\n'))
    assert site.get(f"/{FORGERY}").status == 502
    site.wait_for_log(" end")
    assert_inert(site.log)


def test_an_error_page_is_plain_text_without_the_clients_words(start):
    site = start(mounts=["/app"])
    for response in (site.get("/<script>"), site.get("/%<script>", {"Host": "<script>"})):
        assert response.headers["Content-Type"] == "text/plain; charset=utf-8"
        assert response.headers["X-Content-Type-Options"] == "nosniff"
        assert "script" not in response.text


@pytest.mark.parametrize(("level", "logged"), [("info", False), ("DEBUG", True)])
def test_a_clients_mistake_is_logged_only_for_debugging(start, level, logged):
    site = start("--log-level", level)
    assert site.get("/%").status == 400
    assert ("two hexadecimal digits" in site.log) == logged


def test_it_serves_on_when_the_logs_reader_has_gone(write):
    script = write("script", "#!/bin/sh\necho complaint >&2\n")
    command = [FOREGATE, "--cgi", script, "--bind", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        try:
            url = re.search(r"http://\S+", os.fsdecode(process.stderr.readline()))[0]
            process.stderr.close()
            with Connection(url) as connection:
                assert [connection.request("GET", "/").status for _ in range(2)] == [502, 502]
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.mark.parametrize("closed", [(0,), (1, 2), (0, 1, 2)])
def test_it_serves_when_started_with_standard_descriptors_closed(write, closed):
    script = write("script", "#!/bin/sh\necho complaint >&2\necho Status: 200\necho\ncat\n")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        process = subprocess.Popen(
            [FOREGATE, "--cgi", script, "--bind", f"fd://{listener.fileno()}"],
            pass_fds=[listener.fileno()],
            preexec_fn=lambda: list(map(os.close, closed)),
        )
    with process:
        try:
            with Connection(url) as connection:
                for _ in range(2):
                    assert connection.request("POST", "/", b"body").text == "body"
        finally:
            process.terminate()
    assert process.returncode == 0
