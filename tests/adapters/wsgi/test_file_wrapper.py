import gzip
import io
import os
import random
import tempfile
from pathlib import Path

import pytest

from harness.waiting import wait_for

DATA = random.Random(1).randbytes(3_000_000)


@pytest.fixture
def path(write):
    return write("data", DATA)


@pytest.fixture
def host_file(host_view):
    return lambda file, *headers: host_view(lambda env: env["wsgi.file_wrapper"](file), headers)


@pytest.mark.parametrize("buffering", [0, -1])
def test_a_file_is_sent_from_its_position_without_being_read(host_file, path, buffering):
    file = path.open("rb", buffering)
    file.read(10)
    watcher = os.dup(file.fileno())
    position = os.lseek(watcher, 0, os.SEEK_CUR)
    assert host_file(file).get().body == DATA[10:]
    assert os.lseek(watcher, 0, os.SEEK_CUR) == position
    os.close(watcher)
    wait_for(lambda: file.closed)


def test_a_declared_length_ends_the_file_early(host_file, path):
    server = host_file(path.open("rb"), ("Content-Length", "100"))
    assert server.get().body == DATA[:100]
    server.close()
    assert server.log == ""


def test_a_position_past_the_end_gives_an_empty_body(host_file, path):
    file = path.open("rb")
    file.seek(len(DATA) + 1)
    response = host_file(file).get()
    assert (response.status, response.body) == (200, b"")


def test_head_sends_none_of_it_and_closes_it(host_file, path):
    file = path.open("rb")
    with host_file(file).connect() as connection:
        connection.send("HEAD / HTTP/1.0\r\n\r\n")
        assert connection.read_to_end().partition(b"\r\n\r\n")[1:] == (b"\r\n\r\n", b"")
    wait_for(lambda: file.closed)


@pytest.mark.parametrize("make", [tempfile.TemporaryFile, tempfile.NamedTemporaryFile, io.BytesIO])
def test_what_was_just_written_is_sent_though_closing_removes_it(host_file, make):
    file = make()
    file.write(b"fresh data")
    file.seek(6)
    assert host_file(file).get().body == b"data"
    wait_for(lambda: file.closed)


def test_a_file_that_decodes_another_is_read(host_file, write):
    assert host_file(gzip.open(write("a.gz", gzip.compress(b"plain")))).get().body == b"plain"  # noqa: SIM115


def test_a_pipe_is_read(host_file):
    reader, writer = os.pipe()
    os.write(writer, b"piped")
    os.close(writer)
    assert host_file(os.fdopen(reader, "rb")).get().body == b"piped"


def test_a_file_whose_size_is_not_its_length_is_read(host_file):
    version = Path("/proc/version")
    assert host_file(version.open("rb")).get().body == version.read_bytes()


def test_middleware_can_iterate_an_object_that_has_only_read(host_view):
    class Source:
        read = io.BytesIO(b"abcdefg").read

    def view(environ):
        wrapper = environ["wsgi.file_wrapper"](Source(), 3)
        yield b"|".join(wrapper)
        wrapper.close()

    assert host_view(view).get().body == b"abc|def|g"


def test_a_file_follows_what_was_written(host, path):
    def app(environ, start_response):
        start_response("200 OK", [("Content-Length", "12")])(b"before")
        return environ["wsgi.file_wrapper"](path.open("rb"))

    assert host(app).get().body == b"before" + DATA[:6]


def test_a_text_file_is_a_logged_500(host_file, write):
    server = host_file(write("a.txt", "text").open())
    assert server.get().status == 500
    assert "must be bytes, not str" in server.log
