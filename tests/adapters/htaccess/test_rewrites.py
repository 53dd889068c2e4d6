"""Rewrites and redirects, beside Apache."""

import pytest

# Each has rules, and the status of some requests.
CASES = {
    "order and L": (
        "RewriteRule ^a$ b\nRewriteRule ^b$ to.X?b [L]\nRewriteRule ^(b|to.X)$ - [E=MY_LATE:1]",
        {"/a": 200, "/b": 200, "/c": 404},
    ),
    "END": ("RewriteRule ^a$ to.X [END]\nRewriteRule ^to - [F]", {"/a": 200, "/to.X": 403}),
    "F, G and any status": (
        "RewriteRule ^f - [F]\nRewriteRule ^g - [G]\nRewriteRule ^h - [R=503]\n"
        "RewriteRule ^i - [R=204]",
        {"/f": 403, "/g": 410, "/h": 503, "OPTIONS /i": 204},
    ),
    "R": (
        "RewriteRule ^a/(.*) /new/$1 [R,L]\nRewriteRule ^b /new?x=1 [R=permanent,L]\n"
        "RewriteRule ^c https://example.org/c [L]\nRewriteRule ^d /new? [R=308,L]",
        {"/a/x%20y?q=%20": 302, "/a/%C3%A9": 302, "/b?q": 301, "/c?q": 302, "POST /d?q": 308},
    ),
    "NE": (
        "RewriteRule ^a /new#part [R,NE,L]\nRewriteRule ^b /new?x=\\%20 [R,NE,L]",
        {"/a": 302, "/b": 302},
    ),
    "NC and OR": (
        "RewriteCond %{QUERY_STRING} ^one$ [NC,OR]\nRewriteCond %{QUERY_STRING} =two\n"
        "RewriteRule ^a$ to.X [NC]",
        {"/A?ONE": 200, "/a?two": 200, "/a?TWO": 404},
    ),
    "QSA and QSD": (
        "RewriteRule ^a/(.*) to.X?p=$1 [QSA]\nRewriteRule ^b/(.*) to.X?p=$1\n"
        "RewriteRule ^c to.X [QSD]",
        {"/a/1?q=2": 200, "/a/1": 200, "/b/1?q=2": 200, "/c?q=2": 200},
    ),
    "B": ("RewriteRule ^a/(.*) to.X?p=$1 [B,L]", {"/a/x%26y%20z": 200, "/a/%C3%A9+": 200}),
    "E": (
        "RewriteRule ^a/(.*) - [E=MY_NAME:$1]\nRewriteCond %{ENV:MY_NAME} ^ann$\n"
        "RewriteRule ^ to.X [L]\nRewriteCond %{ENV:REDIRECT_STATUS} ^$\nRewriteRule ^to - [F]",
        {"/a/ann": 200, "/a/bob": 404, "/to.X": 403},
    ),
    "S": (
        "RewriteRule ^a - [S=1]\nRewriteRule ^[ab] - [F]\nRewriteRule ^a to.X [PT]",
        {"/a": 200, "/b": 403},
    ),
    "file tests": (
        "RewriteCond SITE/$1 -s\nRewriteRule ^s/(.*) to.X [L]\n"
        "RewriteCond SITE/$1 -d\nRewriteRule ^d/(.*) to.X [L]\n"
        "RewriteCond SITE/$1 !-l\nRewriteRule ^l/(.*) to.X [L]",
        {"/s/to.X": 200, "/s/empty": 404, "/d/sub": 200, "/d/empty": 404, "/l/empty": 200},
    ),
    "a suffix left out": (
        "RewriteCond %{THE_REQUEST} \\s(\\S*/to)\\.X[\\s?]\nRewriteRule ^ %1 [R=301,L]\n"
        "RewriteCond %{REQUEST_FILENAME}.X -f\nRewriteRule ^([^.]+)$ $1.X [L]",
        {"/to?q": 200, "/to.X?q": 301, "/sub/to": 200},
    ),
    "a loop": ("RewriteRule ^a(.*) aa$1 [L]", {"/a": 500}),
    "Redirect": (
        "Redirect 301 AT/a /new\nRedirect gone AT/b\nRedirectMatch /c(\\d+)$ /new?n=$1\n"
        "RedirectMatch 404 /sub/",
        {"/a": 301, "/a/x%20y?q": 301, "/ab": 404, "/b": 410, "/c12?q": 302, "/sub/to.X": 404},
    ),
}


@pytest.mark.parametrize(
    ("kind", "suffix", "at"),
    [("php", "php", ""), ("static", "txt", "/app"), ("cgi", "cgi", "/cgi-bin")],
)
@pytest.mark.parametrize("case", CASES)
def test_rewrites_lead_where_they_do_in_apache(both, case, kind, suffix, at):
    rules, expected = CASES[case]
    rules = "RewriteEngine On\n" + rules.replace(".X", f".{suffix}").replace(" AT/", f" {at}/")
    pair = both(f"to.{suffix} sub/to.{suffix}", {".htaccess": rules, "empty": ""}, kind, at)
    pair.agree(
        {
            request.replace(".X", f".{suffix}").replace("/", f"{at}/", 1): status
            for request, status in expected.items()
        }
    )


@pytest.mark.parametrize(("kind", "script"), [("php", "to.php"), ("cgi", "to.cgi")])
def test_a_rewrite_may_make_path_info(both, kind, script):
    rules = f"RewriteEngine On\nRewriteRule ^page/(.*) {script}/$1 [L]"
    pair = both(f"{script} other.php", rules, kind)
    pair.agree({"/page/a/b?q": 200, "/page/other.php": 200, "/page/%C3%A9": 200})


def test_a_folders_rules_replace_those_above_unless_it_inherits(both):
    files = {
        ".htaccess": "RewriteEngine On\nRewriteRule secret - [F]",
        "plain/.htaccess": "SetEnv MY_NAME 1",
        "own/.htaccess": "RewriteEngine On\nRewriteRule ^a$ secret.txt",
        "heir/.htaccess": "RewriteEngine On\nRewriteOptions Inherit",
    }
    pair = both("plain/secret.txt own/secret.txt heir/secret.txt", files)
    pair.agree({"/plain/secret.txt": 403, "/own/a": 200, "/heir/secret.txt": 403})


def test_an_index_file_is_rewritten_but_not_redirected(both):
    files = {
        "a/.htaccess": "RewriteEngine On\nRewriteRule ^index\\.php$ /a/ [R=301,L]",
        "b/.htaccess": "RewriteEngine On\nRewriteRule ^index\\.html$ /a/index.txt [L]",
        "c/.htaccess": "Redirect /c/index.html /new",
        "d/.htaccess": "RewriteEngine On\nRewriteRule ^index\\.php$ - [F]",
    }
    pair = both("a/index.php a/index.txt b/index.html c/index.html d/index.php", files)
    pair.agree({"/a/": 200, "/a/index.php": 301, "/b/": 200, "/c/": 302, "/d/": 403})
