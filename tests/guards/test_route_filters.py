"""`deny`, `internal` and `headers`."""

import pytest

from harness.gateway import run_foregate

REDIRECT = '#!/bin/sh\nprintf "Location: $QUERY_STRING\\n\\n"\n'


def test_what_deny_matches_never_reaches_the_backend(start, backend):
    site = start("--deny", "*.sql", "--deny", "/admin", backend=backend, mounts=["/app"])
    for target in "/app/a/b.SQL", "/app/b.sq%6c/more", "/app//admin/", "/app/x/../admin":
        assert site.get(target).status == 404
    assert site.get("/app/x/admin").status == 200
    assert site.seen() == ["/x/admin"]


def test_deny_also_covers_index_files_and_rewrites(serve, write):
    write("site/draft/index.html", "draft")
    write("site/.htaccess", "RewriteEngine On\nRewriteRule ^other$ draft/index.html\n")
    gateway = serve("--static", "site", "--deny", "draft/*.html")
    assert [gateway.get(target).status for target in ("/draft/", "/other")] == [404, 404]


def test_a_local_location_reaches_an_internal_route_but_passes_no_guard(serve, write):
    write("go.cgi", REDIRECT)
    write("files/a.txt", "inside")
    write("files/a.sql", "inside")
    write("users", "")
    write(
        "site.toml",
        """
        route = [
            { path = "/go", cgi = "go.cgi" },
            { path = "/inner", static = "files", internal = true, deny = "*.sql" },
            { path = "/locked", static = "files", auth_file = "users" },
        ]
        """,
    )
    gateway = serve("-c", "site.toml")
    assert gateway.get("/go?/inner/a.txt").text == "inside"
    assert gateway.get("/go?/inner/a.sql").status == 404
    assert gateway.get("/go?/locked/a.txt").status == 401
    for target in "/inner/a.txt", "/inner", "/go/../inner/a.txt":
        assert gateway.get(target).status == 404


def test_headers_replace_the_backends_own(start, backend):
    site = start("--headers", "X-Frame-Options=DENY", backend=backend)
    query = "header=x-frame-options:a&header=X-Frame-Options:b&header=X-Own:c&say=hi"
    headers = site.get(f"/?{query}").headers
    assert (headers.get_all("X-Frame-Options"), headers["X-Own"]) == (["DENY"], "c")


def test_errors_get_the_headers_but_for_those_that_would_cache_them(serve, write):
    write("site/a.txt", "a")
    flags = "--headers", "Cache-Control=max-age=60", "--headers", "X-A=b", "--deny", "*.sql"
    gateway = serve("--static", "site", *flags)
    for target, headers, expected in [
        ("/a.txt", {}, (200, "b", "max-age=60")),
        ("/a.txt", {"If-None-Match": "*"}, (304, "b", "max-age=60")),
        ("/missing", {}, (404, "b", None)),
        ("/a.sql", {}, (404, "b", None)),
    ]:
        reply = gateway.get(target, headers)
        assert (reply.status, reply.headers["X-A"], reply.headers["Cache-Control"]) == expected


@pytest.mark.parametrize("header", ["A B=c", "A=b\r\nC: d", "Content-Length=1", "Connection=close"])
def test_a_header_that_cannot_be_set_exits_2(tmp_path, header):
    result = run_foregate("--static", ".", "--headers", header, "--check", cwd=tmp_path)
    assert result.returncode == 2
    assert "headers: " in result.stderr
