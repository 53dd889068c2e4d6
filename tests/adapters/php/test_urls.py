"""Which file or script answers a URL on a `php` route."""

import hashlib
from pathlib import Path

import pytest

from adapters.open_folder import fill
from adapters.php.scripts import REPORT

UPLOAD = "GIF89a<?php echo 'the upload ' . 'ran';"
CGI = '#!/bin/sh\nprintf "Content-Type: text/plain\\n\\ncgi $SCRIPT_NAME $PATH_INFO"\n'


def test_files_come_first_then_index_php_then_the_front_controller(php, report):
    files = {"a.txt": "text", "b/index.php": REPORT, "b/index.html": "", "c/index.html": "page"}
    gateway = php(files | {"empty/a.txt": ""})
    assert [gateway.get(path).text for path in ("/a.txt", "/c/")] == ["text", "page"]
    assert report(gateway, "/b/")["SCRIPT_NAME"] == "/b/index.php"
    assert gateway.get("/b?x=1").headers["Location"] == "/b/?x=1"
    for path in "/", "/2027/hello/", "/b/gone", "/gone.php", "/empty/":
        seen = report(gateway, f"{path}?x=%41")
        assert (seen["SCRIPT_NAME"], seen["PHP_SELF"]) == ("/index.php", "/index.php")
        assert (seen["REQUEST_URI"], seen["QUERY_STRING"]) == (f"{path}?x=%41", "x=%41")
        assert "PATH_INFO" not in seen


def test_the_front_controller_may_be_another_script(php, report):
    gateway = php({"web/app.php": REPORT}, "--front-controller", "web/app.php")
    assert report(gateway, "/gone")["SCRIPT_NAME"] == "/web/app.php"


def test_without_a_front_controller_a_missing_file_is_404(serve, tmp_path):
    gateway = serve("--php", fill(tmp_path / "site", {"a.php": REPORT}))
    assert [gateway.get(path).status for path in ("/a.php", "/b.php", "/")] == [200, 404, 403]


def test_the_rest_of_the_path_is_path_info(php, site, report):
    seen = report(php({"a b/é.php": REPORT}), "/a%20b/%C3%A9.php/x%20y//z.php?q")
    assert (seen["SCRIPT_NAME"], seen["PATH_INFO"]) == ("/a b/é.php", "/x y//z.php")
    assert seen["PHP_SELF"] == "/a b/é.php/x y//z.php"
    assert seen["file"] == seen["SCRIPT_FILENAME"] == f"{site()}/a b/é.php"


def test_a_prefix_starts_script_name(serve, site, report):
    gateway = serve("--php", f"/blog={site()}")
    assert gateway.get("/blog").headers["Location"] == "/blog/"
    assert report(gateway, "/blog/post")["SCRIPT_NAME"] == "/blog/index.php"


def test_no_spelling_runs_an_upload(php):
    gateway = php({"upload.jpg": UPLOAD, "up.php.jpg": UPLOAD, "up.PHP": UPLOAD})
    for path in (
        "/upload.jpg/x.php",
        "/upload.jpg/.php",
        "/upload.jpg%2Fx.php",
        "/upload.jpg/",
        "/up.PHP",
    ):
        assert gateway.get(path).status == 404, path
    for path in "/upload.jpg", "/up.php.jpg", "/upload.jpg%00.php", "/index.php/upload.jpg":
        assert "the upload ran" not in gateway.get(path).text, path


@pytest.mark.parametrize(
    "rules",
    [
        "RewriteEngine On\nRewriteRule ^page/(.*) index.php/$1 [L]\n",
        "ErrorDocument 404 /index.php/upload.jpg\n",
    ],
    ids=["rewrite", "error"],
)
def test_path_info_after_an_internal_redirect_is_not_run(php, rules):
    response = php({".htaccess": rules, "upload.jpg": UPLOAD}).get("/page/upload.jpg")
    assert '"PATH_INFO":"\\/upload.jpg"' in response.text
    assert '"SCRIPT_NAME":"\\/index.php"' in response.text


@pytest.mark.parametrize("suffix", [".php", ".php5", ".cgi"])
def test_php_cgi_as_an_interpreter_does_not_run_path_info(serve, site, report, suffix):
    rules = f"RewriteEngine On\nRewriteRule ^page/(.*) a{suffix}/$1 [L]\n"
    folder = site({".htaccess": rules, f"a{suffix}": REPORT, "upload.jpg": UPLOAD})
    gateway = serve("--cgi", folder, "--interpreters", f"{suffix}=php-cgi")
    assert report(gateway, "/page/upload.jpg")["file"] == f"{folder}/a{suffix}"


def test_phtml_and_phar_run_and_other_source_is_hidden(php, report):
    hidden = "a.php5", "a.inc", "a.phps", "a.php.bak", "a.php~", "a.cgi"
    gateway = php(dict.fromkeys(("a.phtml", "a.phar", *hidden), REPORT))
    for path in "/a.phtml", "/a.phar":
        assert report(gateway, path)["SCRIPT_NAME"] == path
    assert {gateway.get(f"/{name}").status for name in hidden} == {404}


def test_scripts_run_as_cgi_beside_php(serve, site, report):
    gateway = serve("--php", site({"a.cgi": CGI, "b/index.cgi": CGI}), "--scripts", ".cgi")
    assert gateway.get("/a.cgi/more").text == "cgi /a.cgi /more"
    assert gateway.get("/b/").text == "cgi /b/index.cgi "
    assert report(gateway)["sapi"] == "fpm-fcgi"


def test_a_large_body_reaches_the_front_controller(php):
    gateway = php({"index.php": "<?php echo $_SERVER['REQUEST_METHOD'], md5_file('php://input');"})
    body = bytes(range(256)) * 8000
    response = gateway.request("PUT", "/files/a", body)
    assert response.text == "PUT" + hashlib.md5(body).hexdigest()


def test_a_swapped_release_takes_effect_at_once(serve, tmp_path):
    for name in "ab":
        files = {
            "index.php": "<?php require 'part.php'; require __DIR__ . '/part.php';",
            "part.php": f"<?php echo '{name}';",
            "name.txt": name,
            ".htaccess": f"Header set X-Release {name}",
        }
        fill(tmp_path / name / "public", files)
    fill(tmp_path, {"current": Path("a")})
    gateway = serve("--php", "current/public", "--processes", 1)
    for name in "ababa":
        fill(tmp_path, {"next": Path(name)})
        (tmp_path / "next").replace(tmp_path / "current")
        page = gateway.get("/")
        assert (page.text, page.headers["X-Release"]) == (name * 2, name)
        assert gateway.get("/name.txt").text == name
