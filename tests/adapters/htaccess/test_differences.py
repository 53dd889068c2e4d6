"""Where foregate differs from Apache on purpose. Each pair is Apache's status, then ours."""

import pytest

from adapters.htaccess.comparison import basic


def test_what_names_no_file_goes_to_the_front_controller(both):
    pair = both("index.php media/a.png", {}, flags=[])
    assert [pair.statuses(path) for path in ("/gone", "/media/")] == [(404, 200), (403, 200)]


def test_a_sites_own_error_document_beats_the_front_controller(both):
    both("index.php lost.html", "ErrorDocument 404 /lost.html", flags=[]).agree({"/gone": 404})


def test_a_missing_script_goes_to_the_fallback_resource_too(both):
    assert both("app.php", "FallbackResource /app.php").statuses("/gone.php") == (404, 200)


def test_a_folder_that_is_rewritten_does_not_get_its_slash_first(both):
    pair = both("index.php news/a.txt", "RewriteEngine On\nRewriteRule ^news/?$ index.php [L]")
    assert pair.statuses("/news") == (301, 200)
    pair.agree({"/news/": 200})


def test_dotfiles_and_source_are_404_even_by_a_rewrite(both):
    rules = "RewriteEngine On\nRewriteRule ^get/(.*) $1\nAddHandler cgi-script .py"
    pair = both(".env a.inc a.php.bak a.py~", rules)
    for path in "/.env", "/a.inc", "/a.php.bak", "/a.py~", "/get/.env", "/get/a.inc":
        assert pair.statuses(path) == (200, 404), path
    assert pair.statuses("/.htaccess") == (403, 404)


def test_a_password_file_in_the_site_is_not_sent(both):
    files = {
        ".htaccess": "AuthType Basic\nAuthName A\nAuthUserFile SITE/users\nRequire valid-user",
        "users": "ann:{SHA}5en6G6MezRroT3XKqkdPOmY/BfQ=\n",
    }
    assert both("", files).statuses("/users", basic("ann", "secret")) == (200, 404)


@pytest.mark.parametrize(
    "rules",
    [
        "php_flag engine off",
        "<FilesMatch \\.php$>\nSetHandler None\n</FilesMatch>",
        "<Files *>\nSetHandler default-handler\n</Files>",
    ],
)
def test_a_script_that_is_switched_off_is_403_and_not_sent(both, rules):
    pair = both("index.php up/a.php up/a.png", {"up/.htaccess": rules}, flags=[])
    assert pair.statuses("/up/a.php") == (200, 403)
    pair.agree({"/up/a.png": 200})
    assert pair.ask("/up/gone.png")[1]["from"] == "ran index.php"


def test_remove_handler_switches_php_off_however_it_was_switched_on(both):
    pair = both("a.php", "RemoveHandler .php")
    assert pair.statuses("/a.php") == (200, 403)


def test_only_the_last_suffix_makes_a_file_run(both):
    pair = both("a.php.jpg", "AddHandler application/x-httpd-php .php")
    assert pair.statuses("/a.php.jpg") == (200, 404)


@pytest.mark.parametrize(
    "rules",
    [
        'Require expr "true"',
        "RewriteEngine On\nRewriteCond expr false\nRewriteRule ^a - [F]",
        '<If "false">\nRequire all denied\n</If>',
        "SetEnvIfExpr false MY_BAD\nDeny from env=MY_BAD",
    ],
)
def test_a_rule_that_we_cannot_evaluate_denies_and_is_logged(both, rules):
    pair = both("a.txt", rules, "static")
    assert pair.statuses("/a.txt") == (200, 403)
    pair.gateway.wait_for_log(r"\.htaccess:\d")


def test_an_unknown_directive_is_skipped(both):
    assert both("a.txt", "ModPagespeed off", "static").statuses("/a.txt") == (500, 200)
