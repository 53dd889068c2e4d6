"""X-Sendfile and X-Accel-Redirect, from CGI, FastCGI and WSGI."""

import random
from urllib.parse import quote

import pytest

from harness.gateway import run_foregate

CONTENT = random.Random(0).randbytes(100_000)
UNTRUSTED = "--forwarded-allow-ips", "unix"


def answering(*headers, status="200 OK"):
    """The target at which the probe sends these headers, and a body of its own."""
    steps = "".join(f"&header={quote(header)}" for header in headers)
    return f"/?status={quote(status)}{steps}&say=own"


@pytest.fixture
def site(start, backend, write):
    """Starts a probe that may name what is in `files/`, in either way."""
    write("files/a.pdf", CONTENT)
    write("files-old/a.pdf", "outside")
    write(
        "site.toml",
        """
        sendfile_roots = "files"
        route = [
            { path = "/inner", static = "files", internal = true },
            { path = "/public", static = "files" },
        ]
        """,
    )
    return lambda *arguments: start("-c", "site.toml", *arguments, backend=backend)


@pytest.fixture(params=["X-Sendfile", "X-Accel-Redirect"])
def naming(request, tmp_path):
    """Makes the header that names a file in `files/`."""
    folder = tmp_path / "files" if request.param == "X-Sendfile" else "/inner"
    return lambda name: f"{request.param}:{folder}/{name}"


@pytest.mark.parametrize("trust", [(), UNTRUSTED], ids=["trusted", "untrusted"])
def test_the_file_is_sent_with_the_scripts_headers(site, naming, trust):
    own = "Content-Type:text/x-own", "Content-Disposition:attachment", "Content-Length:3"
    target = answering(naming("a.pdf"), *own, "Set-Cookie:a=1", "Set-Cookie:b=2")
    with site(*trust).connect() as connection:
        for method, body in ("HEAD", None), ("POST", b"form"), ("GET", None):
            response = connection.request(method, target, body)
            assert (response.status, response.body) == (200, b"" if method == "HEAD" else CONTENT)
            assert response.headers["Content-Length"] == str(len(CONTENT))
            assert response.headers.get_all("Content-Type") == ["text/x-own"]
            assert response.headers["Content-Disposition"] == "attachment"
            assert response.headers.get_all("Set-Cookie") == ["a=1", "b=2"]
            assert not {"X-Sendfile", "X-Accel-Redirect"} & set(response.headers)


def test_ranges_and_validators_are_the_files(site, naming):
    gateway, target = site(), answering(naming("a.pdf"))
    part = gateway.get(target, {"Range": "bytes=10-19"})
    assert (part.status, part.body) == (206, CONTENT[10:20])
    assert part.headers["Content-Type"] == "application/pdf"
    assert gateway.get(target, {"If-None-Match": part.headers["ETag"]}).status == 304
    parts = gateway.get(answering(naming("a.pdf"), "Content-Type:a/b"), {"Range": "bytes=0-1,5-6"})
    assert parts.headers.get_content_type() == "multipart/byteranges"
    # Flask judges the range itself, and still names the whole file.
    judged = answering(naming("a.pdf"), "Content-Range:bytes 1-2/100000", status="206 Partial")
    part = gateway.get(judged, {"Range": "bytes=1-2"})
    assert (part.body, len(part.headers.get_all("Content-Range"))) == (CONTENT[1:3], 1)


def test_a_name_may_be_escaped_and_a_missing_file_is_404(site, naming, write):
    write("files/a b.txt", "spaced")
    gateway = site()
    for name in "a b.txt", "a%20b.txt":
        assert gateway.get(answering(naming(name))).text == "spaced"
    response = gateway.get(answering(naming("missing"), "Content-Disposition:attachment"))
    assert (response.status, response.headers["Content-Disposition"]) == (404, None)


def test_a_content_encoding_is_kept_only_for_a_compressed_file(site, naming, write):
    write("files/a.svgz", "packed")
    gateway = site()
    for name, coding in ("a.pdf", None), ("a.svgz", "gzip"):
        response = gateway.get(answering(naming(name), "Content-Encoding:gzip"))
        assert (response.status, response.headers["Content-Encoding"]) == (200, coding)


def test_flasks_own_x_sendfile_works(serve, write):
    write("files/a.pdf", CONTENT)
    write(
        "shop.py",
        """
        import flask
        application = flask.Flask(__name__)
        application.config["USE_X_SENDFILE"] = True
        application.get("/")(lambda: flask.send_file("files/a.pdf"))
        """,
    )
    gateway = serve("shop", "--sendfile-roots", "files")
    whole = gateway.get("/")
    assert whole.body == CONTENT
    assert gateway.get("/", {"Range": "bytes=5-9"}).body == CONTENT[5:10]
    assert gateway.get("/", {"If-None-Match": whole.headers["ETag"]}).status == 304


def test_x_sendfile_takes_a_percent_sign_as_it_is_first(site, write):
    write("files/a b", "decoded")
    assert (
        site().get(answering(f"X-Sendfile:{write('files/a%20b', 'as it is')}")).text == "as it is"
    )


def test_x_sendfile_outside_its_roots_is_a_logged_502(site, tmp_path):
    gateway = site()
    for name in "files-old/a.pdf", "files/../files-old/a.pdf", "files/%2e%2e/files-old/a.pdf":
        assert gateway.get(answering(f"X-Sendfile:{tmp_path}/{name}")).status == 502
    assert gateway.get(answering("X-Sendfile:files/a.pdf")).status == 502
    gateway.wait_for_log("files-old/a.pdf, which is outside sendfile_roots")


@pytest.mark.parametrize("header", ["X-Sendfile:{}/a.txt", "X-Accel-Redirect:/public/a.txt"])
def test_one_that_is_not_ours_goes_only_to_a_trusted_proxy(start, backend, write, header):
    header = header.format(write("files/a.txt", "file").parent)
    name, value = header.split(":")
    public = "--static", "/public=files"
    passed = start(*public, backend=backend).get(answering(header))
    assert (passed.status, passed.headers[name], passed.text) == (200, value, "own")
    gateway = start(*public, *UNTRUSTED, backend=backend)
    refused = gateway.get(answering(header))
    assert (refused.status, refused.headers[name]) == (502, None)
    assert value not in refused.text
    gateway.wait_for_log("set sendfile_roots, or add an internal route")


def test_a_root_that_is_no_folder_exits_2(tmp_path):
    result = run_foregate("--static", ".", "--sendfile-roots", "missing", "--check", cwd=tmp_path)
    assert result.returncode == 2
    assert f"sendfile_roots: {tmp_path}/missing is not a folder" in result.stderr
