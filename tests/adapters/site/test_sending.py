"""A file's bytes, ranges, validators and precompressed siblings."""

import email
import gzip
import os
import random

import pytest


@pytest.fixture(params=[4096, 3 << 20], ids=["from memory", "by sendfile"])
def content(request, write):
    content = random.Random(0).randbytes(request.param)
    os.utime(write("site/film.mp4", content), (784111777, 784111777))
    return content


def test_get_and_head_describe_the_file_alike(static, content):
    with static().connect() as connection:
        head, whole = (connection.request(method, "/film.mp4") for method in ("HEAD", "GET"))
    assert (whole.status, whole.body) == (200, content)
    for response in head, whole:
        assert response.headers["Content-Length"] == str(len(content))
        assert response.headers["Content-Type"] == "video/mp4"
        assert response.headers["Last-Modified"] == "Sun, 06 Nov 1994 08:49:37 GMT"
        assert response.headers["Accept-Ranges"] == "bytes"


def test_a_range_gets_its_bytes(static, content):
    size = len(content)
    with static().connect() as connection:
        for asked, first, last in ("0-0", 0, 0), ("9-", 9, size - 1), ("-5", size - 5, size - 1):
            response = connection.request("GET", "/film.mp4", headers={"Range": f"bytes={asked}"})
            assert (response.status, response.body) == (206, content[first : last + 1])
            assert response.headers["Content-Range"] == f"bytes {first}-{last}/{size}"
        response = connection.request("GET", "/film.mp4", headers={"Range": f"bytes={size}-"})
    assert (response.status, response.headers["Content-Range"]) == (416, f"bytes */{size}")


def test_several_ranges_are_parts_in_the_order_asked(static, content):
    response = static().get("/film.mp4", {"Range": "bytes=2000-,0-9"})
    assert response.status == 206
    head = f"Content-Type: {response.headers['Content-Type']}\r\n\r\n".encode()
    parts = email.message_from_bytes(head + response.body).get_payload()
    size = len(content)
    assert [(p["Content-Type"], p["Content-Range"], p.get_payload(decode=True)) for p in parts] == [
        ("video/mp4", f"bytes 2000-{size - 1}/{size}", content[2000:]),
        ("video/mp4", f"bytes 0-9/{size}", content[:10]),
    ]


def test_its_own_validators_meet_each_condition(static, content):
    with static().connect() as connection:
        known = connection.request("HEAD", "/film.mp4").headers
        for headers, status, body in [
            ({"If-None-Match": known["ETag"]}, 304, b""),
            ({"If-Modified-Since": known["Last-Modified"]}, 304, b""),
            ({"If-Range": known["ETag"], "Range": "bytes=0-1"}, 206, content[:2]),
            ({"If-Range": '"other"', "Range": "bytes=0-1"}, 200, content),
        ]:
            response = connection.request("GET", "/film.mp4", headers=headers)
            assert (response.status, response.body) == (status, body)
            assert response.headers["ETag"] == known["ETag"]
        assert connection.request("GET", "/film.mp4", headers={"If-Match": '"x"'}).status == 412


def test_an_empty_file_is_sent_whatever_the_range(static, write):
    write("site/empty", "")
    response = static().get("/empty", {"Range": "bytes=0-"})
    assert (response.status, response.headers["Content-Length"]) == (200, "0")


def test_offsets_past_four_gigabytes_work(static, write):
    with write("site/disk.img", "").open("r+b") as file:
        file.seek(5 << 30)
        file.write(b"end")
    response = static().get("/disk.img", {"Range": f"bytes={5 << 30}-"})
    assert (response.status, response.body) == (206, b"end")


def test_media_types_are_the_current_ones(static, write):
    types = {
        "a.mjs": "text/javascript",
        "a.wasm": "application/wasm",
        "a.woff2": "font/woff2",
        "A.AVIF": "image/avif",
        "a.unheard-of": "application/octet-stream",
    }
    for name in types:
        write(f"site/{name}", "x")
    gateway = static()
    assert {name: gateway.get(f"/{name}").headers["Content-Type"] for name in types} == types


def test_other_methods_get_405(static, write):
    write("site/a.txt", "a")
    gateway = static()
    for method in "POST", "PUT", "DELETE":
        response = gateway.request(method, "/a.txt", b"b")
        assert (response.status, response.headers["Allow"]) == (405, "GET, HEAD")


def test_a_client_gets_the_best_sibling_that_it_accepts(static, write):
    for suffix in "", ".gz", ".zst", ".br":
        write(f"site/app.js{suffix}", f"app.js{suffix}")
    gateway, tags = static(), set()
    for accepted, coding, sent in [
        ("gzip, zstd, br", "br", "app.js.br"),
        ("gzip, zstd, br;q=0", "zstd", "app.js.zst"),
        ("gzip", "gzip", "app.js.gz"),
        ("identity", None, "app.js"),
    ]:
        response = gateway.get("/app.js", {"Accept-Encoding": accepted})
        assert (response.headers["Content-Encoding"], response.text) == (coding, sent)
        assert response.headers["Content-Type"] == "text/javascript"
        assert response.headers["Vary"] == "Accept-Encoding"
        tags.add(response.headers["ETag"])
    assert len(tags) == 4


def test_a_compressed_file_asked_for_by_name_is_sent_as_it_is(static, write):
    packed = write("site/notes.txt.gz", gzip.compress(b"notes")).read_bytes()
    response = static().get("/notes.txt.gz", {"Accept-Encoding": "gzip"})
    assert (response.body, response.headers["Content-Encoding"]) == (packed, None)
