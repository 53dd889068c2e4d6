import sys

import pytest

import foregate


@pytest.fixture
def environ_of(host_view):
    def send(head, **settings):
        seen = []
        server = host_view(lambda environ: seen.append(environ) or [], **settings)
        with server.connect() as connection:
            connection.send(head + "\r\n\r\n")
            assert connection.read_response().status == 200
        return seen[0]

    return send


def test_it_is_a_plain_dict_of_the_request_and_nothing_of_the_process(environ_of):
    environ = environ_of("GET /a%20b?x=%20 HTTP/1.1\r\nHost: shop.test:81\r\nX-One: 1")
    assert type(environ) is dict
    assert int(environ.pop("REMOTE_PORT")) != int(environ.pop("SERVER_PORT"))
    assert environ.pop("wsgi.input").read() == b""
    assert callable(environ.pop("wsgi.file_wrapper"))
    assert callable(environ.pop("foregate.start_response"))
    assert environ == {
        "REQUEST_METHOD": "GET",
        "SCRIPT_NAME": "",
        "PATH_INFO": "/a b",
        "QUERY_STRING": "x=%20",
        "RAW_URI": "/a%20b?x=%20",
        "REQUEST_URI": "/a%20b?x=%20",
        "REQUEST_SCHEME": "http",
        "SERVER_PROTOCOL": "HTTP/1.1",
        "SERVER_SOFTWARE": f"foregate/{foregate.__version__}",
        "SERVER_NAME": "shop.test",
        "SERVER_ADDR": "127.0.0.1",
        "REMOTE_ADDR": "127.0.0.1",
        "HTTP_HOST": "shop.test:81",
        "HTTP_X_ONE": "1",
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": "http",
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": True,
        "wsgi.multiprocess": False,
        "wsgi.run_once": False,
        "wsgi.input_terminated": True,
    }


def test_without_a_host_the_server_is_named_by_its_address(environ_of):
    environ = environ_of("GET / HTTP/1.0")
    assert (environ["SERVER_NAME"], environ["SERVER_PROTOCOL"]) == ("127.0.0.1", "HTTP/1.0")
    assert environ["QUERY_STRING"] == ""


def test_the_ports_are_those_of_the_connection(host_view):
    server = host_view(lambda environ: ["{REMOTE_PORT} {SERVER_PORT}".format_map(environ).encode()])
    with server.connect() as connection:
        ports = connection.socket.getsockname()[1], connection.socket.getpeername()[1]
        assert connection.request("GET", "/").text == "{} {}".format(*ports)


def test_paths_and_headers_are_bytes_read_as_latin_1(environ_of):
    environ = environ_of("GET /caf%C3%A9/%FF HTTP/1.0\r\nX-Name: \xc3\xa9\xff")
    assert environ["PATH_INFO"].encode("latin-1") == b"/caf\xc3\xa9/\xff"
    assert environ["HTTP_X_NAME"].encode("latin-1") == b"\xc3\xa9\xff"


@pytest.mark.parametrize(
    ("target", "path_info"),
    [("/shop", ""), ("/shop/", "/"), ("/shop/a//b", "/a//b"), ("/shop/%2541", "/%41")],
)
def test_the_prefix_is_the_script_name(environ_of, target, path_info):
    environ = environ_of(f"GET {target} HTTP/1.0", path="/shop")
    assert (environ["SCRIPT_NAME"], environ["PATH_INFO"]) == ("/shop", path_info)


def test_headers_are_joined_and_those_that_could_pose_as_others_dropped(environ_of):
    fields = ["Accept: a", "Cookie: a=1", "accept: b", "Cookie: b=2", "Authorization: Basic eDp5"]
    fields += ["Proxy: p", "X_Role: admin", "Content-Type: a/b", "Content-Length: 0", "X-Empty:"]
    environ = environ_of("\r\n".join(["POST / HTTP/1.0", *fields]))
    assert {k: v for k, v in environ.items() if k.startswith(("HTTP_", "CONTENT_"))} == {
        "HTTP_ACCEPT": "a, b",
        "HTTP_COOKIE": "a=1; b=2",
        "HTTP_AUTHORIZATION": "Basic eDp5",
        "HTTP_X_EMPTY": "",
        "CONTENT_TYPE": "a/b",
        "CONTENT_LENGTH": "0",
    }


def test_a_trusted_proxy_sets_the_scheme_and_the_client(environ_of):
    environ = environ_of("GET / HTTP/1.0\r\nX-Forwarded-Proto: https\r\nX-Forwarded-For: 192.0.2.7")
    assert (environ["wsgi.url_scheme"], environ["HTTPS"]) == ("https", "on")
    assert environ["REMOTE_ADDR"] == "192.0.2.7"


def test_nothing_carries_over_to_the_next_request(host_view):
    def view(environ):
        found = [environ.get(key) for key in ("mine", "HTTP_COOKIE", "HTTPS", "CONTENT_LENGTH")]
        environ["mine"] = environ.pop("wsgi.version")
        return [repr(found).encode()]

    server = host_view(view)
    first = server.post("/", b"x", {"Cookie": "a=1", "X-Forwarded-Proto": "https"})
    assert first.text == "[None, 'a=1', 'on', '1']"
    assert server.get().text == "[None, None, None, None]"


def test_any_number_of_header_names_of_any_length_arrive(host_view):
    seen = {}
    server = host_view(lambda environ: seen.update(environ) or [])
    for batch in range(4):
        headers = {f"N{batch}{'X' * n}": f"{batch}.{n}" for n in range(150)}
        assert server.get("/", headers).status == 200
        assert {name: seen[f"HTTP_{name}"] for name in headers} == headers
