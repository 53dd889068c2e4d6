"""Requests that get a 4xx or 5xx and a close, and that no backend sees."""

import pytest

from front.probe import CHUNKED, chunked, report_in

GET = "GET / HTTP/1.1\r\nHost: a\r\n"
POST = "POST / HTTP/1.1\r\nHost: a\r\n"
TE = "Transfer-Encoding:"
LAST_CHUNK = "0\r\n\r\n"
KIB = 1024

AMBIGUOUS = {
    "length then chunked": f"{POST}Content-Length: 5\r\n{TE} chunked\r\n\r\n{LAST_CHUNK}",
    "chunked then length": f"{POST}{TE} chunked\r\nContent-Length: 5\r\n\r\n{LAST_CHUNK}",
    "zero length and chunked": f"{POST}Content-Length: 0\r\n{TE} chunked\r\n\r\n{LAST_CHUNK}",
    "unequal lengths": f"{POST}Content-Length: 1\r\nContent-Length: 2\r\n\r\nab",
    "unequal lengths in a list": f"{POST}Content-Length: 1, 2\r\n\r\nab",
    **{
        f"length {length!r}": f"{POST}Content-Length: {length}\r\n\r\na"
        for length in ("", "+1", "-1", "0x1", "1 1", "1.0", str(2**64 + 1))
    },
    **{
        f"coding {coding!r}": f"{POST}{TE} {coding}\r\n\r\n{LAST_CHUNK}"
        for coding in ("", "gzip", "identity", "gzip, chunked", "chunked, chunked", "chunked;q=1")
    },
    "chunked twice": f"{POST}{TE} chunked\r\n{TE} chunked\r\n\r\n{LAST_CHUNK}",
    "chunked on HTTP/1.0": f"POST / HTTP/1.0\r\n{TE} chunked\r\n\r\n{LAST_CHUNK}",
    "folded with a space": f"{GET}A: b\r\n c\r\n\r\n",
    "folded with a tab": f"{GET}A: b\r\n\tc\r\n\r\n",
    "no host": "GET / HTTP/1.1\r\n\r\n",
    "no host beside an absolute target": "GET http://a/ HTTP/1.1\r\n\r\n",
    "two hosts": f"{GET}Host: a\r\n\r\n",
}

MALFORMED = {
    "space before a colon": f"{POST}Content-Length : 1\r\n\r\na",
    "no colon": f"{GET}Word\r\n\r\n",
    "no name": f"{GET}: b\r\n\r\n",
    "bare LF": f"{GET}A: b\nC: d\r\n\r\n",
    "bare CR": f"{GET}A: b\rC: d\r\n\r\n",
    "NUL in a value": f"{GET}A: b\0\r\n\r\n",
    "path in the host": "GET / HTTP/1.1\r\nHost: a/b\r\n\r\n",
    "no version": "GET /\r\n\r\n",
    "TLS hello": "\x16\x03\x01\x02\x00\x01",
    **{
        f"target {target!r}": f"GET {target} HTTP/1.1\r\nHost: a\r\n\r\n"
        for target in ("a", "*", "/a b", "/%", "/%zz", "/%00", "/\x1b", "ftp://a/", "http://u@a/")
    },
}


def refusal_of(gateway, request):
    with gateway.connect() as connection:
        connection.send(f"{request}GET /next HTTP/1.1\r\nHost: a\r\n\r\n")
        response = connection.read_response()
        assert response.headers["Connection"] == "close"
        assert connection.read_to_end() == b""
    assert gateway.seen() == []
    return response.status


@pytest.mark.parametrize("case", AMBIGUOUS)
def test_ambiguous_framing_is_refused(front, case):
    assert refusal_of(front, AMBIGUOUS[case]) in (400, 501)


@pytest.mark.parametrize("case", MALFORMED)
def test_a_malformed_head_gets_400(front, case):
    assert refusal_of(front, MALFORMED[case]) == 400


def test_a_malformed_chunk_gets_400(site):
    for body in ("x\r\n", "-1\r\n", "0x1\r\na\r\n", "1\na\r\n", "1\r\nab\r\n", "f" * 17 + "\r\n"):
        assert refusal_of(site, f"{POST}{TE} chunked\r\n\r\n{body}{LAST_CHUNK}") == 400


def test_an_unknown_version_or_expectation_is_named_as_such(front):
    assert refusal_of(front, "GET / HTTP/3.0\r\nHost: a\r\n\r\n") == 505
    assert refusal_of(front, f"{GET}Expect: miracles\r\n\r\n") == 417


def test_a_refusal_follows_the_responses_before_it(front):
    with front.connect() as connection:
        connection.send(f"{GET}\r\n{AMBIGUOUS['two hosts']}")
        assert [connection.read_response().status for _ in range(2)] == [200, 400]


def test_a_refused_head_request_gets_no_body(front):
    with front.connect() as connection:
        connection.send("HEAD / HTTP/1.1\r\n\r\n")
        assert connection.read_response("HEAD").status == 400
        assert connection.read_to_end() == b""


def test_a_target_may_have_16_kib(site):
    target = "/?" + "q" * (16 * KIB - 2)
    assert refusal_of(site, f"GET {target}q HTTP/1.1\r\nHost: a\r\n\r\n") == 414
    assert site.report(target)["REQUEST_URI"] == target


def test_a_head_may_have_64_kib(site):
    start = f"{GET}A: {'a' * 32 * KIB}\r\nB: "
    value = "b" * (64 * KIB - len(start) - 4)
    assert refusal_of(site, f"{start}{value}b\r\n\r\n") == 431
    with site.connect() as connection:
        connection.send(f"{start}{value}\r\n\r\n")
        assert report_in(connection.read_response())["HTTP_B"] == value


def test_a_head_may_have_200_fields(site):
    assert refusal_of(site, GET + "A: b\r\n" * 200 + "\r\n") == 431
    assert site.report("/", {f"X-{n}": n for n in range(199)})["HTTP_X_198"] == "198"


@pytest.mark.parametrize(("start", "status"), [("GET /", 414), (f"{GET}A: ", 431)])
def test_an_endless_line_is_refused_readably(front, start, status):
    assert refusal_of(front, start + "x" * 8_000_000) == status


def test_max_body_is_the_largest_body_allowed(start, backend):
    site = start("--max-body", "1k", backend=backend)
    assert refusal_of(site, f"{POST}Content-Length: 1025\r\n\r\n{'x' * 1025}") == 413
    assert site.post("/", chunked(b"x" * KIB, b"x"), CHUNKED).status == 413
    assert site.seen() == []
    assert site.post("/?echo", b"x" * KIB).body == b"x" * KIB
    assert site.post("/?echo", chunked(b"x" * KIB), CHUNKED).body == b"x" * KIB


def test_a_body_over_the_default_gib_is_refused_without_100_continue(front):
    headers = {"Expect": "100-continue", "Content-Length": 2**30 + 1}
    with front.begin("/", "PUT", headers=headers) as connection:
        assert connection.reader.readline().startswith(b"HTTP/1.1 413 ")


def test_a_refusal_is_readable_by_a_client_that_is_still_sending(start):
    site = start("--max-body", 1000, mounts=["/app"])
    body = b"x" * 20_000_000  # More than the sockets' buffers hold.
    assert site.post("/app", body).status == 413
    assert site.post("/app", chunked(body), CHUNKED).status == 413
    assert site.post("/elsewhere", body).status == 404
