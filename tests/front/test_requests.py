"""Every valid way to ask."""

import pytest

from front.probe import CHUNKED, chunked, report_in


def test_a_connection_is_kept_for_the_next_request(site):
    with site.connect() as connection:
        assert connection.request("POST", "/?echo", b"one").text == "one"
        assert connection.request("GET", "/?say=two").text == "two"
        assert connection.request("POST", "/?echo", chunked(b"3"), CHUNKED).text == "3"


@pytest.mark.parametrize("value", ["close", "Close", "keep-alive, close"])
def test_connection_close_is_obeyed(front, value):
    with front.begin("/?say=bye", headers={"Connection": value}) as connection:
        assert connection.read_response().headers["Connection"] == "close"
        assert connection.read_to_end() == b""


def test_pipelined_requests_are_answered_in_order(site):
    with site.hold() as connection:
        connection.send_request("POST", "/b?echo", b"b")
        connection.send_request("HEAD", "/c?say=c")
        connection.send_request("POST", "/d?echo", chunked(b"d"), CHUNKED)
        site.release()
        bodies = [connection.read_response(m).text for m in ("GET", "POST", "HEAD", "POST")]
    assert bodies == ["held", "b", "", "d"]
    assert site.seen() == ["/held", "/b", "/c", "/d"]


def test_a_pipeline_longer_than_the_input_buffer_loses_nothing(front):
    request = "GET /?say={} HTTP/1.1\r\nHost: a\r\nPadding: " + "x" * 300 + "\r\n\r\n"
    with front.connect() as connection:
        connection.send("".join(map(request.format, range(300))))
        assert [int(connection.read_response().body) for _ in range(300)] == list(range(300))


def test_nothing_runs_after_a_request_that_asked_to_close(front):
    with front.connect() as connection:
        connection.send(
            "GET /a HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n"
            "GET /b HTTP/1.1\r\nHost: a\r\n\r\n"
        )
        assert connection.read_to_end().count(b"HTTP/1.1 200") == 1
    assert front.seen() == ["/a"]


def test_a_body_that_the_backend_ignores_is_not_taken_for_a_request(site):
    with site.connect() as connection:
        body = b"GET /hidden HTTP/1.1\r\nHost: a\r\n\r\n"
        assert connection.request("POST", "/a?say=a", body).text == "a"
        assert connection.request("GET", "/b?say=b").text == "b"
    assert site.seen() == ["/a", "/b"]


def test_http_1_0_needs_no_host_and_gets_no_chunks(site):
    with site.connect() as connection:
        connection.send("GET /?say=a&wait=go&say=b HTTP/1.0\r\n\r\n")
        head = connection.read_head()
        site.release("go")
        assert "Transfer-Encoding" not in head.headers
        assert connection.read_to_end() == b"ab"


def test_http_1_0_may_ask_for_keep_alive(site):
    with site.connect() as connection:
        connection.send(
            "GET /?header=Content-Length:1&say=a HTTP/1.0\r\nConnection: keep-alive\r\n\r\n"
        )
        assert connection.read_response().headers["Connection"] == "keep-alive"
        connection.send("GET / HTTP/1.0\r\n\r\n")
        assert report_in(connection.read_response())["SERVER_PROTOCOL"] == "HTTP/1.0"
        assert connection.read_to_end() == b""


@pytest.mark.parametrize(
    ("framing", "body"), [({"Content-Length": 2}, b"hi"), (CHUNKED, chunked(b"hi"))]
)
def test_a_client_that_expects_100_continue_gets_it(site, framing, body):
    with site.begin("/?echo", "PUT", headers={"Expect": "100-Continue", **framing}) as connection:
        assert connection.reader.read(25) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.send(body)
        assert connection.read_response().text == "hi"


def test_http_1_0_gets_no_100_continue(front):
    with front.connect() as connection:
        connection.send("PUT /?echo HTTP/1.0\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\nx")
        assert connection.read_to_end().startswith(b"HTTP/1.1 200 ")


@pytest.mark.parametrize(
    ("target", "path", "query"),
    [
        ("http://example.org:81/a%20b?q=1", "/a b", "q=1"),
        ("HTTP://example.org:81", "/", ""),
        ("http://example.org:81?q=1", "/", "q=1"),
    ],
)
def test_an_absolute_target_beats_the_host_header(site, target, path, query):
    report = site.report(target, {"Host": "other.example"})
    assert (report["PATH_INFO"], report["QUERY_STRING"]) == (path, query)
    assert (report["HTTP_HOST"], report["SERVER_NAME"]) == ("example.org:81", "example.org")


def test_an_https_target_does_not_make_the_request_secure(front):
    assert "HTTPS" not in front.report("https://example.org/")


def test_any_method_reaches_the_backend_with_its_body(site):
    for method in ("GET", "DELETE", "OPTIONS", "PROPFIND", "M-SEARCH", "brew"):
        report = report_in(site.request(method, "/", b"body"))
        assert (report["REQUEST_METHOD"], report["body"]) == (method, b"body")


def test_options_star_is_answered_by_the_gateway(front):
    response = front.request("OPTIONS", "*")
    assert (response.status, response.body, front.seen()) == (200, b"", [])


def test_blank_lines_before_a_request_are_skipped(front):
    with front.connect() as connection:
        for word in ("first", "second"):
            connection.send("\r\n\r\n")
            assert connection.request("GET", f"/?say={word}").text == word


def test_requests_may_be_split_at_any_byte(front):
    data = (
        b"\r\nPOST /?echo HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n"
        b"2;x=y\r\nab\r\n1\r\nc\r\n0\r\nT: 1\r\n\r\n"
        b"POST /?echo HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nde"
    )
    with front.connect() as connection, front.connect() as other:
        for offset in range(len(data)):
            connection.send(data[offset : offset + 1])
            other.request("OPTIONS", "*")  # The loop has had its turn to read that byte.
        assert [connection.read_response().text for _ in range(2)] == ["abc", "de"]


def test_trailers_never_become_headers(site):
    body = b"1\r\na\r\n0\r\nX-Role: admin\r\nHost: other\r\nContent-Length: 9\r\n\r\n"
    with site.connect() as connection:
        for _ in range(2):
            report = report_in(connection.request("POST", "/", body, CHUNKED))
            assert "HTTP_X_ROLE" not in report
            assert (report["HTTP_HOST"], report["CONTENT_LENGTH"]) == ("localhost", "1")


@pytest.mark.parametrize("size", [0, 5, 700_000])
def test_a_chunked_upload_has_a_content_length(site, size):
    pieces = [b"a" * size, b"b" * size] if size else []
    report = report_in(site.post("/", chunked(*pieces), CHUNKED))
    assert report["CONTENT_LENGTH"] == str(2 * size)
    assert report["body"] == b"".join(pieces)
    assert "HTTP_TRANSFER_ENCODING" not in report
