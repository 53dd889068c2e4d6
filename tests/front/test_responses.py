"""How a backend's response is framed."""

import http.client
from email.utils import parsedate_to_datetime

import pytest


@pytest.mark.parametrize(
    ("method", "status"),
    [("HEAD", "200%20OK"), ("GET", "204%20No%20Content"), ("GET", "304%20Not%20Modified")],
)
def test_some_responses_carry_no_body_and_no_final_chunk(site, method, status):
    with site.begin(f"/?status={status}&say=a&say=b", method) as connection:
        connection.send_request("GET", "/?say=next", headers={"Connection": "close"})
        head, rest = connection.read_to_end().split(b"\r\n\r\n", 1)
    assert head.startswith(b"HTTP/1.1 " + status[:3].encode())
    assert b"Transfer-Encoding" not in head
    assert rest.startswith(b"HTTP/1.1 200 OK\r\n")


def test_head_keeps_the_declared_length(site):
    response = site.request("HEAD", "/?header=Content-Length:1234&say=")
    assert (response.status, response.headers.get_all("Content-Length")) == (200, ["1234"])


def test_a_declared_length_is_kept_while_the_body_streams(site):
    with site.begin("/?header=content-length:2&say=a&wait=go&say=b") as connection:
        head = connection.read_head()
        site.release("go")
        assert head.headers.get_all("Content-Length") == ["2"]
        assert "Transfer-Encoding" not in head.headers
        assert head.read() == b"ab"


def test_bytes_beyond_the_declared_length_are_dropped(site):
    with site.connect() as connection:
        assert connection.request("GET", "/?header=Content-Length:2&say=abcd").text == "ab"
        assert connection.request("GET", "/?say=next").text == "next"
    site.wait_for_log("more than its Content-Length of 2")


def test_a_body_short_of_its_declared_length_ends_in_a_close(site):
    with pytest.raises(http.client.IncompleteRead):
        site.get("/?header=Content-Length:9&say=abc")
    site.wait_for_log("3 bytes after a Content-Length of 9")


@pytest.mark.parametrize("lengths", [["x"], ["-1"], ["1", "2"]])
def test_a_length_that_makes_no_sense_is_an_error(site, backend, lengths):
    query = "".join(f"header=Content-Length:{length}&" for length in lengths)
    assert site.get(f"/?{query}say=a").status == (500 if backend == "wsgi" else 502)


def test_a_failure_mid_body_is_a_close_without_the_final_chunk(site):
    with site.begin("/?say=abc&wait=go&fail") as connection:
        assert connection.read_head().headers["Transfer-Encoding"] == "chunked"
        site.release("go")
        assert connection.read_to_end() == b"3\r\nabc\r\n"
    assert site.get("/?say=well").text == "well"


def test_a_failure_mid_body_is_a_reset_on_http_1_0(site):
    with site.connect() as connection:
        connection.send("GET /?say=abc&wait=go&fail HTTP/1.0\r\n\r\n")
        assert connection.read_head().read(3) == b"abc"
        site.release("go")
        with pytest.raises(ConnectionResetError):
            connection.read_to_end()


def test_a_failure_before_the_head_keeps_its_cause_from_the_client(site, backend):
    response = site.post("/?fail", b"")
    assert response.text == (
        "500 Internal Server Error\n" if backend == "wsgi" else "502 Bad Gateway\n"
    )


@pytest.mark.parametrize("step", ["header=A:b%0dInjected:1", "status=200%20OK%0dInjected:1"])
def test_a_carriage_return_in_a_backends_head_is_an_error(site, backend, step):
    response = site.get(f"/?{step}&say=a")
    assert response.status == (500 if backend == "wsgi" else 502)
    assert "Injected" not in f"{response.reason}{response.headers}{response.text}"


@pytest.mark.parametrize("header", ["A:b%0aInjected:1", "A:b%0d%0aInjected:1", "A%0aInjected:1"])
def test_a_line_feed_in_an_apps_header_is_an_error(front, header):
    response = front.get(f"/?header={header}&say=a")
    assert (response.status, response.headers["Injected"]) == (500, None)


def test_repeated_headers_stay_separate_and_in_order(site):
    fields = [("Set-Cookie", "b"), ("Link", "x"), ("Set-Cookie", "a"), ("Set-Cookie", "b")]
    response = site.get("/?" + "&".join(f"header={name}:{value}" for name, value in fields))
    assert [field for field in response.headers.items() if field in fields] == fields


def test_there_is_one_date(site):
    (date,) = site.get().headers.get_all("Date")
    assert parsedate_to_datetime(date).tzname() == "UTC"
    assert site.get("/?header=Date:then").headers.get_all("Date") == ["then"]


def test_output_reaches_the_client_as_it_is_produced(site):
    with site.begin("/?say=a&wait=a&say=b&wait=b&say=c&wait=c") as connection:
        body = connection.read_head()
        for letter in "abc":
            assert body.read(1).decode() == letter
            site.release(letter)
        assert body.read() == b""
