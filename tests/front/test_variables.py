"""What a backend learns of the request's headers and of its client."""

import pytest

from front.probe import report_in


def test_repeated_headers_are_joined(site):
    with site.connect() as connection:
        connection.send(
            "GET / HTTP/1.1\r\nHost: a\r\nAccept: x\r\nCookie: a=1\r\n"
            "accept:\ty \r\ncookie: b=2\r\nACCEPT: z\r\n\r\n"
        )
        report = report_in(connection.read_response())
    assert (report["HTTP_ACCEPT"], report["HTTP_COOKIE"]) == ("x, y, z", "a=1; b=2")


def test_header_values_arrive_intact(site):
    report = site.report("/", {"Authorization": "Bearer a=b", "X-Name": "caf\xe9", "X-Empty": ""})
    assert report["HTTP_AUTHORIZATION"] == "Bearer a=b"
    assert (report["HTTP_X_NAME"], report["HTTP_X_EMPTY"]) == ("caf\xe9", "")


def test_proxy_and_names_with_underscores_never_become_variables(site):
    forged = dict.fromkeys(["pRoXy", "X_User", "X_Other", "Content_Length", "X.User"], "forged")
    report = site.report("/", {"X-User": "ann", **forged})
    assert report["HTTP_X_USER"] == "ann"
    assert [name for name, value in report.items() if "forged" in str(value)] == []


def test_content_headers_have_their_own_variables(site):
    report = report_in(site.post("/", b"abc", {"Content-Type": "text/csv"}))
    assert (report["CONTENT_TYPE"], report["CONTENT_LENGTH"]) == ("text/csv", "3")
    assert not report.keys() & {"HTTP_CONTENT_TYPE", "HTTP_CONTENT_LENGTH"}


def test_the_client_is_the_sockets_peer(site):
    with site.connect() as connection:
        report = report_in(connection.request("GET", "/"))
        peer = connection.socket.getsockname()
    assert (report["REMOTE_ADDR"], int(report["REMOTE_PORT"])) == peer


def test_a_proxys_word_lasts_for_one_request(site):
    forwarded = {"X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.1"}
    with site.connect() as connection:
        first = report_in(connection.request("GET", "/", headers=forwarded))
        second = report_in(connection.request("GET", "/"))
    names = ("HTTPS", "REQUEST_SCHEME", "REMOTE_ADDR")
    assert [first.get(name) for name in names] == ["on", "https", "192.0.2.1"]
    assert [second.get(name) for name in names] == [None, "http", "127.0.0.1"]


@pytest.mark.parametrize(
    ("word", "scheme"),
    [("HTTPS", "https"), ("http", "http"), ("https, http", "http"), ("", "http")],
)
def test_the_scheme_is_what_the_nearest_proxy_says(front, word, scheme):
    report = front.report("/", {"X-Forwarded-Proto": word})
    assert (report["wsgi.url_scheme"], "HTTPS" in report) == (scheme, scheme == "https")


@pytest.mark.parametrize(
    ("hops", "client"),
    [
        ("198.51.100.1, 192.0.2.1", "192.0.2.1"),
        ("198.51.100.1, 192.0.2.1, 127.0.0.2, ::1", "192.0.2.1"),
        ("192.0.2.1:4711", "192.0.2.1"),
        ("[2001:db8::1]:4711", "2001:db8::1"),
        ("192.0.2.1, <script>", "127.0.0.1"),
    ],
)
def test_the_client_is_the_rightmost_entry_that_is_not_trusted(front, hops, client):
    assert front.report("/", {"X-Forwarded-For": hops})["REMOTE_ADDR"] == client


@pytest.mark.parametrize(
    ("trusted", "client", "https"),
    [
        (["10.0.0.0/8"], "127.0.0.1", None),
        ([""], "127.0.0.1", None),
        (["*"], "10.1.2.3", "on"),
        (["127.0.0.1", "10.0.0.0/8"], "192.0.2.1", "on"),
        (["127.0.0.1, 10.1.2.2/31"], "192.0.2.1", "on"),
    ],
)
def test_forwarded_allow_ips_says_who_is_believed(start, trusted, client, https):
    site = start(*(f"--forwarded-allow-ips={entry}" for entry in trusted))
    hops = "198.51.100.1, 192.0.2.1, 10.1.2.3"
    report = site.report("/", {"X-Forwarded-For": hops, "X-Forwarded-Proto": "https"})
    assert (report["REMOTE_ADDR"], report.get("HTTPS")) == (client, https)
