"""`--explain` and `--check` say what would happen, and run nothing."""

import pytest

from harness.gateway import run_foregate

SCRIPT = '#!/bin/sh\ntouch ran\nprintf "Content-Type: text/plain\\n\\n"\nenv\n'


@pytest.fixture
def explain(tmp_path):
    def lines(url, *arguments):
        result = run_foregate(*arguments, "--explain", url, cwd=tmp_path)
        assert (result.returncode, result.stderr) == (0, "")
        return [line.strip() for line in result.stdout.splitlines()]

    return lines


def test_a_files_route_guards_and_type_are_told(explain, write, tmp_path):
    file = write("site/café a/index.html", "a")
    write("users", "")
    guards = ["--deny", "*.sql", "--auth-file", "users", "--headers", "X-A=b"]
    lines = explain("/docs/café a/#top", "--static", "/docs=site", *guards)
    assert lines[:3] == [
        f"route: /docs -> static {tmp_path}/site",
        "header: X-A: b",
        "deny: no glob matches",
    ]
    assert lines[3].startswith(f"auth_file: 401 without a password from {tmp_path}/users")
    assert lines[-1] == f"answer: 200 OK, {file} as text/html"


def test_its_answer_is_the_one_that_is_served(explain, serve, write):
    for name in "a.txt", "a.sql", "a.php", ".env", "bare/a.txt", "ruled/a.txt":
        write(f"site/{name}", "x")
    write("site/ruled/.htaccess", "Require all denied\n")
    write(
        "site.toml",
        """
        route = [
            { path = "/s", static = "site", deny = "*.sql" },
            { path = "/inner", static = "site", internal = true },
        ]
        """,
    )
    gateway = serve("-c", "site.toml")
    within = ["a.txt", "a.sql", "a.php", ".env", "bare", "bare/", "ruled/a.txt", "%00"]
    for url in "/", "/inner/a.txt", *(f"/s/{name}" for name in within):
        answer = explain(url, "-c", "site.toml")[-1]
        assert answer.startswith(f"answer: {gateway.get(url).status} "), url


def test_a_rewritten_scripts_variables_are_those_that_it_gets(explain, serve, write, tmp_path):
    script = write("site/show.cgi", SCRIPT)
    write("site/.htaccess", "RewriteEngine On\nRewriteRule ^post/(.*) show.cgi/$1?id=7 [L,QSA]\n")
    arguments = "--cgi", "/blog=site", "-e", "MODE=test"
    lines = explain("/blog/post/hello?a=b", *arguments)
    assert not (tmp_path / "site/ran").exists()
    assert "rewrite: /blog/show.cgi/hello" in lines
    told = set(lines[lines.index(f"CGI script: {script}") + 1 :])
    assert {"PATH_INFO=/hello", "QUERY_STRING=id=7&a=b", "MODE=test"} <= told
    served = set(serve(*arguments).get("/blog/post/hello?a=b").text.splitlines())
    assert {line.split("=")[0] for line in told - served} == {"SERVER_PORT", "REMOTE_PORT"}


def test_a_php_sites_front_controller_is_told(explain, write):
    script = write("site/index.php", "<?php")
    lines = explain("/2027/hello/", "--php", "site")
    assert {f"PHP script: {script}", "REQUEST_URI=/2027/hello/"} <= set(lines)


@pytest.mark.parametrize("backend", ["app", "fastcgi", "scgi", "uwsgi"])
def test_an_app_is_not_imported_and_workers_are_not_asked(explain, write, backend):
    write("shop.py", "raise SystemExit(9)")
    target = "shop" if backend == "app" else "unix:absent.sock"
    write("site.toml", f'route = [{{ host = "shop.test", path = "/a", {backend} = "{target}" }}]')
    lines = explain("https://shop.test/a/b?c", "-c", "site.toml")
    assert {"SCRIPT_NAME=/a", "PATH_INFO=/b", "QUERY_STRING=c", "HTTPS=on"} <= set(lines)
    assert explain("/a/b", "-c", "site.toml")[0] == "route: none matches"


def test_what_is_no_url_is_a_mistake(tmp_path):
    result = run_foregate("--static", ".", "--explain", "blog", cwd=tmp_path)
    assert result.returncode == 2
    assert "is neither a path such as /blog/ nor a URL" in result.stderr


@pytest.mark.parametrize("route", [["--cgi", "site"], ["--static", "site", "--scripts", ".cgi"]])
def test_check_names_the_scripts_that_cannot_run(write, tmp_path, route):
    write("site/good.cgi", SCRIPT)
    write("site/notes.txt", "x")
    write("site/deep/dos.cgi", b"#!/bin/sh\r\n")
    write("site/plain.cgi", SCRIPT, mode=0o644)
    write("site/lost.cgi", "#!/no/such/perl\n")
    result = run_foregate(*route, "--check", cwd=tmp_path)
    assert result.returncode == 0
    assert "deep/dos.cgi: its #! line ends in a carriage return" in result.stderr
    assert "plain.cgi: it has no run bit" in result.stderr
    assert "lost.cgi: its interpreter /no/such/perl is missing" in result.stderr
    assert "good.cgi" not in result.stderr
    assert "notes.txt" not in result.stderr
    assert not (tmp_path / "site/ran").exists()


def test_check_names_the_directives_that_are_skipped_or_would_deny(write, tmp_path):
    write("site/.htaccess", "DirectoryIndex a.html\nFrobnicate on\n")
    write("site/deep/.htaccess", "Require ldap-group staff\n")
    log = run_foregate("--static", "site", "--check", cwd=tmp_path).stderr.splitlines()
    assert any("site/.htaccess" in line and "Frobnicate" in line for line in log), log
    assert any("deep/.htaccess" in line and "ldap-group" in line for line in log), log
    assert not any("DirectoryIndex" in line for line in log)
