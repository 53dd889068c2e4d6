"""What .htaccess files do in a running server, where Apache is no guide."""

import time

import pytest

from adapters.htaccess.comparison import basic, site_files
from adapters.open_folder import fill
from harness.gateway import run_foregate

USERS = "ann:{SHA}5en6G6MezRroT3XKqkdPOmY/BfQ=\n"


@pytest.fixture
def site(tmp_path):
    return lambda names, files: fill(tmp_path / "site", site_files(names) | files)


def test_a_new_an_edited_and_a_removed_file_take_effect_within_a_second(serve, site):
    rules = site("a/b.txt", {}) / "a/.htaccess"
    gateway = serve("--static", "site")
    assert gateway.get("/a/b.txt").status == 200
    for text, status in ("Redirect 410 /a", 410), ("Redirect 403 /a", 403), (None, 200):
        rules.write_text(text) if text else rules.unlink()
        time.sleep(1)
        assert gateway.get("/a/b.txt").status == status


@pytest.mark.parametrize(("kind", "page"), [("php", "a.php"), ("static", "a"), ("cgi", "a.cgi")])
def test_a_broken_file_denies_its_folder_and_the_log_names_the_line(serve, site, kind, page):
    folder = site(f"{page} bad/deep/{page}", {"bad/.htaccess": "# Rules\n\nRewriteRule ([ a\n"})
    gateway = serve(f"--{kind}", folder)
    paths = f"/bad/deep/{page}", "/bad/gone", f"/{page}"
    assert [gateway.get(path).status for path in paths] == [500, 500, 200]
    gateway.wait_for_log(f"{folder}/bad/.htaccess:3")


def test_a_missing_password_file_denies_and_is_named(serve, site, tmp_path):
    rules = f"AuthType Basic\nAuthName A\nAuthUserFile {tmp_path}/gone\nRequire valid-user"
    gateway = serve("--static", site("a.txt", {".htaccess": rules}))
    assert gateway.get("/a.txt", basic("ann", "secret")).status == 500
    gateway.wait_for_log(f"{tmp_path}/gone")


def test_a_match_that_takes_too_long_denies(serve, site):
    rules = "RewriteEngine On\nRewriteRule ^(a+)+(b|c)\\1$ - [F]"
    gateway = serve("--static", site("x", {".htaccess": rules}))
    assert [gateway.get(path).status for path in (f"/{'a' * 60}bz", "/x")] == [403, 200]
    gateway.wait_for_log(r"\.htaccess:2")


def test_check_lists_what_is_skipped_or_would_deny(site):
    folder = site("", {"a/.htaccess": 'ExpiresActive On\nRequire expr "true"\n'})
    result = run_foregate("--static", folder, "--check")
    assert "a/.htaccess:1" in result.stderr
    assert "a/.htaccess:2" in result.stderr


@pytest.mark.parametrize(
    "framing", [{}, {"Transfer-Encoding": "chunked"}], ids=["length", "chunks"]
)
def test_a_refused_post_is_not_carried_out_by_the_error_document(serve, site, framing):
    files = {
        ".htaccess": "ErrorDocument 403 /index.php\nRewriteEngine On\nRewriteRule ^admin - [F]",
        "index.php": """<?php echo $_SERVER['REQUEST_METHOD'], count($_POST),
            file_get_contents('php://input');""",
    }
    headers = {"Content-Type": "application/x-www-form-urlencoded"} | framing
    body = b"3\r\na=1\r\n0\r\n\r\n" if framing else b"a=1"
    gateway = serve("--php", site("", files))
    response = gateway.post("/admin", body, headers)
    assert (response.status, response.text) == (403, "GET0")
    assert gateway.post("/other", body, headers).text == "POST1a=1"


def test_an_error_document_is_sent_whole_whatever_the_request_asks(serve, site):
    gateway = serve("--static", site("lost.html", {".htaccess": "ErrorDocument 404 /lost.html"}))
    for headers in {"Range": "bytes=0-1"}, {"If-None-Match": "*"}:
        response = gateway.get("/gone", headers)
        assert (response.status, response.text) == (404, "sent lost.html")


@pytest.fixture
def two_routes(serve, site, write, tmp_path):
    rules = """
        RewriteEngine On
        RewriteRule ^door/(.*) /staff/$1 [L]
        RewriteRule ^own/(.*) $1 [L]
        ErrorDocument 404 /staff/a.txt
    """
    site("a.sql staff/a.txt", {".htaccess": rules})
    staff = {"closed/.htaccess": "Deny from all", "echo.php": "<?php readfile('php://input');"}
    fill(tmp_path / "staff", site_files("a.txt a.php a.log closed/a.txt") | staff)
    write("users", USERS)
    settings = """
        [[route]]
        static = "site"
        deny = "*.sql"
        [[route]]
        path = "/staff"
        php = "staff"
        auth_file = "users"
        deny = "*.log"
    """
    return serve("-c", write("site.toml", settings))


def test_a_rewrite_to_another_route_passes_its_guards(two_routes):
    ann = basic("ann", "secret")
    assert two_routes.get("/door/a.txt").status == 401
    assert two_routes.get("/door/a.txt", ann).text == "sent a.txt"
    assert two_routes.get("/door/a.log", ann).status == 404
    assert two_routes.get("/door/closed/a.txt", ann).status == 403


def test_a_rewrite_to_another_route_keeps_the_query_and_the_body(two_routes):
    ann = basic("ann", "secret")
    assert "QUERY_STRING=q=1\n" in two_routes.get("/door/a.php?q=1", ann).text
    assert two_routes.post("/door/echo.php", b"body", ann).text == "body"


def test_neither_a_rewrite_nor_an_error_document_gets_round_a_routes_guard(two_routes):
    for path in "/own/a.sql", "/gone":
        response = two_routes.get(path)
        assert response.status == 404
        assert "sent" not in response.text


def test_a_rewrite_cannot_be_steered_to_an_internal_route(serve, site, write):
    site("a.txt paid/a.txt", {".htaccess": "RewriteEngine On\nRewriteRule ^go/(.*) /$1 [L]"})
    settings = """
        [[route]]
        static = "site"
        [[route]]
        path = "/paid"
        static = "site/paid"
        internal = true
    """
    gateway = serve("-c", write("site.toml", settings))
    paths = "/go/a.txt", "/go/paid/a.txt", "/go/x/%252e%252e/paid/a.txt"
    assert [gateway.get(path).status for path in paths] == [200, 404, 404]


def test_rules_that_refuse_hold_for_an_index_and_for_the_fallback(serve, site):
    rules = """
        RewriteEngine On
        RewriteRule ^index\\.html$ / [R=301,L]
        RewriteCond %{HTTP:X-Friend} !=yes
        RewriteRule \\.html$ - [F]
    """
    folder = site("index.html", {".htaccess": rules})
    gateway = serve("--static", folder, "--fallback", "index.html")
    for path in "/", "/anything":
        assert gateway.get(path).status == 403
        assert gateway.get(path, {"X-Friend": "yes"}).text == "sent index.html"


def test_a_password_file_is_hidden_before_its_folder_has_been_visited(serve, site):
    files = {"passwd": USERS, "users.txt": f"# Staff\r\n{USERS}", "passwd.gz": "packed"}
    texts = {"robots.txt": "User-agent: DuckDuckGoBot\n", "links.txt": "http://example.org\n"}
    folder = site("", files | texts)
    gateway = serve("--static", folder)
    assert [gateway.get(f"/{name}").status for name in files] == [404, 404, 404]
    assert {name: gateway.get(f"/{name}").text for name in texts} == texts
