import hashlib
import random
import re
import subprocess
import sys
import warnings
from http.cookies import SimpleCookie
from urllib.parse import urlencode
from wsgiref.validate import validator

import flask
import pytest

import foregate

DATA = random.Random(2).randbytes(2_000_000)


@pytest.fixture
def app():
    return flask.Flask(__name__)


@pytest.mark.parametrize("stream_body", [False, True])
def test_flask_takes_an_upload(host, app, stream_body):
    @app.post("/")
    def upload():
        file = flask.request.files["file"]
        return [flask.request.form["title"], file.filename, hashlib.sha256(file.read()).hexdigest()]

    part = b'--edge\r\nContent-Disposition: form-data; name="%s"%s\r\n\r\n%s\r\n'
    form = part % (b"title", b"", b"Report") + part % (b"file", b'; filename="a.bin"', DATA)
    response = host(app, stream_body=stream_body).post(
        "/", form + b"--edge--\r\n", {"Content-Type": "multipart/form-data; boundary=edge"}
    )
    assert flask.json.loads(response.body) == ["Report", "a.bin", hashlib.sha256(DATA).hexdigest()]


def test_flask_sends_a_file_whole_in_part_and_not_at_all(host, app, write):
    path = write("data.bin", DATA)
    app.get("/")(lambda: flask.send_file(path))
    with host(app).connect() as connection:
        whole = connection.request("GET", "/")
        part = connection.request("GET", "/", headers={"Range": "bytes=1000000-1099999"})
        cached = connection.request("GET", "/", headers={"If-None-Match": whole.headers["ETag"]})
        head = connection.request("HEAD", "/")
    assert (whole.status, whole.body) == (200, DATA)
    assert (part.status, part.body) == (206, DATA[1_000_000:1_100_000])
    assert part.headers["Content-Range"] == "bytes 1000000-1099999/2000000"
    assert (cached.status, head.headers["Content-Length"]) == (304, "2000000")


def test_flask_streams_with_its_context(host, app, gate):
    @app.get("/")
    @flask.stream_with_context
    def stream():
        yield "hello "
        gate.sleep()
        yield flask.request.args["name"]

    with host(app).connect() as connection:
        connection.send_request("GET", "/?name=Ada")
        response = connection.read_head()
        assert response.read(6) == b"hello "
        gate.open()
        assert response.read() == b"Ada"


def test_flask_builds_urls_under_its_prefix(host, app):
    app.get("/<name>", endpoint="page")(lambda name: flask.url_for("page", name=name))
    server = host(foregate.Route("/shop", app=app))
    assert server.get("/shop/caf%C3%A9").text == "/shop/caf%C3%A9"


def test_the_django_admin_lets_its_user_log_in(serve, tmp_path):
    subprocess.run([sys.executable, "-m", "django", "startproject", "shop", tmp_path], check=True)
    set_up = """if True:
        import shop.wsgi
        from django.contrib.auth.models import User
        from django.core.management import call_command
        call_command("migrate", verbosity=0)
        User.objects.create_superuser("ada", password="analytical")
    """
    with (tmp_path / "shop/settings.py").open("a") as settings:
        settings.write("PASSWORD_HASHERS = ['django.contrib.auth.hashers.MD5PasswordHasher']\n")
    subprocess.run([sys.executable, "-c", set_up], cwd=tmp_path, check=True)
    server, jar = serve("shop.wsgi:application"), SimpleCookie()

    def browse(method, target, body=None):
        cookies = "; ".join(f"{name}={cookie.value}" for name, cookie in jar.items())
        headers = {"Cookie": cookies, "Content-Type": "application/x-www-form-urlencoded"}
        response = server.request(method, target, body, headers)
        for line in response.headers.get_all("Set-Cookie", []):
            jar.load(line)
        return response

    login = browse("GET", "/admin/").headers["Location"]
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browse("GET", login).text)[1]
    form = {"username": "ada", "password": "analytical", "csrfmiddlewaretoken": token}
    assert browse("POST", login, urlencode(form).encode()).headers["Location"] == "/admin/"
    assert "<strong>ada</strong>" in browse("GET", "/admin/").text


@pytest.mark.parametrize("stream_body", [False, True])
@pytest.mark.parametrize("prefix", ["/", "/shop"])
def test_the_reference_validator_finds_no_fault(host, prefix, stream_body):
    def echo(environ, start_response):
        source = environ["wsgi.input"]
        start_response("200 OK", [("Content-Type", "text/plain")])(source.readline())
        return [source.read(2), *source]

    with warnings.catch_warnings(action="error"):
        server = host(foregate.Route(prefix, app=validator(echo)), stream_body=stream_body)
        for body in (b"", b"one\ntwo\nthree", DATA):
            assert server.post("/shop/a?b", body, {"Content-Type": "a/b"}).body == body
        assert [server.request(method, "/shop").status for method in ("GET", "HEAD")] == [200] * 2
        server.close()
    assert server.log == ""
