import subprocess
import sys

import pytest

from harness.gateway import CHECKOUT

EXAMPLES = CHECKOUT / "examples"


@pytest.mark.parametrize(
    ("arguments", "path", "greeting"),
    [
        (["--cgi", "/cgi-bin=examples/cgi/cgi-bin"], "/cgi-bin/hello.sh", "Hello from CGI"),
        (["--pool", "examples/fastcgi/counter.pl"], "/", "Hello from FastCGI, request 1 "),
        (["--chdir", "examples/wsgi", "hello"], "/", "Hello from WSGI"),
    ],
)
def test_each_backend_alone(serve, arguments, path, greeting):
    assert serve(*arguments, cwd=CHECKOUT).get(path).text.startswith(greeting)


def test_the_site_serves_all_three_from_another_folder(serve):
    site = serve("-c", EXAMPLES / "site.toml")
    assert site.get("/cgi-bin/hello.sh?a=1").text.endswith("GET /cgi-bin/hello.sh?a=1\n")
    assert site.get("/counter").text.startswith("Hello from FastCGI")
    assert site.get("/").text == "Hello from WSGI\n"


def test_embedding(tmp_path):
    output = subprocess.check_output([sys.executable, EXAMPLES / "wsgi/embed.py"], cwd=tmp_path)
    assert output.startswith(b"Hello from WSGI\nHello from CGI")
