"""Which file a URL leads to: index files, the slash redirect, `fallback` and `scripts`."""

import os

import pytest

from harness.gateway import run_foregate

SCRIPT = '#!/bin/sh\nprintf "Content-Type: text/plain\\n\\n$SCRIPT_NAME,$PATH_INFO"\n'


def test_a_folder_gets_its_first_index_file_and_is_never_listed(static, write):
    for name in "index.html", "index.htm", "old/index.htm", "bare/a.txt":
        write(f"site/{name}", name)
    gateway = static()
    assert gateway.get("/").text == "index.html"
    assert gateway.get("/old/").text == "old/index.htm"
    assert gateway.get("/old/").headers["Content-Type"] == "text/html"
    assert gateway.get("/bare/").status == 403


def test_a_folder_without_its_slash_is_redirected_within_this_site(serve, write):
    write("site/a b?/index.html", "a")
    write("site/example.org/index.html", "a")
    gateway = serve("--static", "site", "--static", "/mount=site")
    for target, location in [
        ("/a%20b%3F?x=%20", "/a%20b%3F/?x=%20"),
        ("//example.org", "/example.org/"),
        ("/mount", "/mount/"),
    ]:
        response = gateway.get(target)
        assert (response.status, response.headers["Location"]) == (301, location)


def test_what_is_no_file_is_404(static, write, tmp_path):
    write("site/a.txt", "a")
    os.mkfifo(tmp_path / "site/pipe")
    (tmp_path / "site/circle").symlink_to("circle")
    gateway = static()
    for target in "/b", "/a.txt/", "/a.txt/b", "/pipe", "/circle", "/" + "a" * 5000:
        assert gateway.get(target).status == 404, target


def test_a_name_may_hold_any_byte(static, write):
    write(os.fsdecode(b"site/caf\xe9 +%41#.txt"), "found")
    assert static().get("/caf%E9%20+%2541%23.txt").text == "found"


def test_the_owners_links_are_followed(static, write, tmp_path):
    gateway = static()
    (tmp_path / "site/media").symlink_to(write("elsewhere/a.txt", "linked").parent)
    write("beside.txt", "beside")
    assert gateway.get("/media/a.txt").text == "linked"
    assert gateway.get("/media/../beside.txt").status == 404


def test_fallback_answers_only_for_urls_that_name_no_file(static, write):
    for name in "app.html", "app.js", "bare/a.txt", ".env":
        write(f"site/{name}", name)
    gateway = static("--fallback", "app.html")
    for target in "/", "/orders/7?tab=1", "/bare/":
        response = gateway.get(target)
        assert (response.status, response.text) == (200, "app.html")
    assert gateway.get("/app.js").text == "app.js"
    assert gateway.get("/.env").status == 404


def test_scripts_run_beside_the_files(static, write):
    for name in "tool.pl", "shop/index.pl", "other.sh":
        write(f"site/{name}", SCRIPT)
    write("site/a.txt", "a")
    gateway = static("--scripts", ".pl")
    assert gateway.get("/tool.pl/x//y").text == "/tool.pl,/x//y"
    assert gateway.get("/shop/").text == "/shop/index.pl,"
    assert gateway.get("/a.txt").text == "a"
    assert gateway.get("/other.sh").status == 404


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--static", "missing"], "missing is not a folder"),
        (["--static", "site", "--fallback", "missing.html"], "fallback: there is no file"),
        (["--static", "site", "--fallback", "../beside.html"], "fallback: there is no file"),
        (["--static", "site", "--scripts", "*.cgi"], "is not a suffix such as .cgi"),
    ],
)
def test_a_mistake_exits_2(write, tmp_path, arguments, message):
    write("site/a.txt", "a")
    write("beside.html", "beside")
    result = run_foregate(*arguments, "--check", cwd=tmp_path)
    assert result.returncode == 2
    assert message in result.stderr
