"""How a script's output becomes a response."""

import http.client

import pytest


@pytest.fixture
def printing(site, script, write):
    """Serves a script, `/print`, that writes the given bytes."""

    def start(output):
        write("cgi-bin/output", output)
        script("print", "exec cat output")
        return site()

    return start


@pytest.mark.parametrize(
    ("head", "status", "reason"),
    [
        (b"Content-Type: text/plain\n\n", 200, "OK"),
        (b"Content-Type: text/plain\r\n\r\n", 200, "OK"),
        (b"content-TYPE:text/plain\r\nsTaTuS: 201 Made\n\r\n", 201, "Made"),
        (b"Status: 404\n\n", 404, "Not Found"),
        (b"X-No-Type: 1\n\n", 200, "OK"),
        (b"HTTP/1.0 203 Second Hand\r\nServer: old\r\n\r\n", 203, "Second Hand"),
        (b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 202 Accepted\n\n", 202, "Accepted"),
    ],
)
def test_heads_in_every_style(printing, head, status, reason):
    response = printing(head + b"\r\nbody\n").get("/print")
    assert (response.status, response.reason, response.body) == (status, reason, b"\r\nbody\n")
    assert "Status" not in response.headers
    assert ("Content-Type" in response.headers) == (b"text/plain" in head)


def test_an_nph_script_may_frame_its_own_chunks(printing):
    head = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
    assert printing(head + b"2\r\nab\r\n1\r\nc\r\n0\r\n\r\n").get("/print").body == b"abc"


@pytest.mark.parametrize(
    ("before", "location", "status"),
    [
        ("", "http://example.org/a", 302),
        ("", "//example.org/a", 302),
        ("", "next.cgi", 302),
        ("Set-Cookie: a=1\n", "/local", 302),
        ("Status: 301 Moved\n", "/local", 301),
        ("Status: 200\n", "http://example.org/a", 200),
    ],
)
def test_redirects_that_the_client_gets(printing, before, location, status):
    response = printing(f"{before}Location: {location}\n\n".encode()).get("/print")
    assert (response.status, response.headers["Location"]) == (status, location)


@pytest.mark.parametrize("flags", [[], ["--stream-body"], ["--processes", 1]], ids=str)
def test_a_local_location_is_an_internal_get(site, script, variables, flags):
    script("form", r"printf 'Location: /env/done?id=7\n\n'")
    headers = {"Cookie": "a=1", "Content-Type": "text/plain"}
    seen = variables(site(*flags).post("/form?old", b"text", headers))
    assert (seen["REQUEST_METHOD"], seen["HTTP_COOKIE"]) == ("GET", "a=1")
    assert (seen["PATH_INFO"], seen["QUERY_STRING"]) == ("/done", "id=7")
    assert not {"CONTENT_LENGTH", "CONTENT_TYPE"} & seen.keys()


def test_a_local_location_may_lead_to_another_route(site, script, write):
    script("go", r"printf 'Location: /other\n\n'")
    write("other", "#!/bin/sh\nprintf 'Status: 202\\n\\nother'")
    response = site("--cgi", "/other=other").get("/go")
    assert (response.status, response.text) == (202, "other")


def test_local_redirects_go_five_deep(site, script):
    script(
        "hop",
        r"""
        [ $QUERY_STRING = 0 ] && ok && echo arrived && exit
        printf 'Location: /hop?%d\n\n' $((QUERY_STRING - 1))
        """,
    )
    gateway = site()
    assert gateway.get("/hop?5").text == "arrived\n"
    assert gateway.get("/hop?6").status == 502
    gateway.wait_for_log("over 5 local redirects")


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (b"<html>\n\n", "where a header should be"),
        (b"\nbody", "starts with a blank line"),
        (b"Content-Type: text/plain\n", "print a blank line after the headers"),
        (b"Status: fine\n\n", "not a final status"),
        (b"X-A: a\rSet-Cookie: b\n\n", "line break"),
        (b"X-A: " + b"a" * 66_000 + b"\n\n", "over 64 KiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_head_is_502_with_its_cause(printing, output, cause):
    gateway = printing(output)
    assert gateway.get("/print").status == 502
    gateway.wait_for_log(f"cgi-bin/print: .*{cause}")


def test_a_body_short_of_its_length_is_a_visible_cut(printing):
    with pytest.raises(http.client.IncompleteRead):
        printing(b"Content-Length: 9\n\nshort").get("/print")


def test_head_drops_the_body_and_keeps_the_connection(printing):
    with printing(b"Content-Type: text/plain\n\nbody").connect() as client:
        assert client.request("HEAD", "/print").headers["Content-Type"] == "text/plain"
        assert client.request("GET", "/print").body == b"body"


def test_output_arrives_as_it_is_written(site, script, write):
    script("drip", "ok; echo one; await go; echo two")
    with site().connect() as client:
        client.send_request("GET", "/drip")
        response = client.read_head()
        assert response.read(4) == b"one\n"
        write("go", "")
        assert response.read() == b"two\n"
