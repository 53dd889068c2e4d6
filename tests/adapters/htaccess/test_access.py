"""Access rules and passwords, beside Apache, on each kind of route."""

import subprocess

import pytest

from adapters.htaccess.comparison import basic
from adapters.real_programs import installed

PAGE = {"php": "a.php", "static": "a.txt", "cgi": "a.cgi"}
each_kind = pytest.mark.parametrize("kind", PAGE)
LOGIN = 'AuthType Basic\nAuthName "Staff only"\nAuthUserFile SITE/users\n'

# Each has the status of a GET, and of a POST.
RULES = {
    "Require all denied": (403, 403),
    "Require ip 127.0.0.0/8": (200, 200),
    "Require ip 10.1": (403, 403),
    "Require local": (200, 200),
    "Require method GET": (200, 403),
    "Require ip 10.1\nRequire local": (200, 200),
    "<RequireAll>\nRequire all granted\nRequire not ip 127.0.0.1\n</RequireAll>": (403, 403),
    "<RequireAll>\nRequire local\n<RequireNone>\nRequire method POST\n</RequireNone>\n"
    "</RequireAll>": (200, 403),
    "SetEnvIf Request_Method POST MY_WRITE\nRequire env MY_WRITE": (403, 200),
    "Deny from all": (403, 403),
    "Order allow,deny": (403, 403),
    "Order deny,allow\nDeny from all\nAllow from 127.0.0.1": (200, 200),
    "Order allow,deny\nAllow from all\nDeny from 127.0": (403, 403),
    "Require all granted\nDeny from all": (403, 403),
    "<Limit POST>\nRequire all denied\n</Limit>": (200, 403),
    "<LimitExcept POST>\nDeny from all\n</LimitExcept>": (403, 200),
    "<Files a.*>\nRequire all denied\n</Files>": (403, 403),
    "<Files b.*>\nRequire all denied\n</Files>": (200, 200),
    '<FilesMatch "(?i)^A\\.">\nDeny from all\n</FilesMatch>': (403, 403),
    "<IfVersion >= 2.4>\nRequire all denied\n</IfVersion>": (403, 403),
    "<IfVersion < 2.4>\nDeny from all\n</IfVersion>": (200, 200),
    "<IfModule rewrite_module>\nDeny from all\n</IfModule>": (403, 403),
    "<IfModule mod_php5.c>\nDeny from all\n</IfModule>": (200, 200),
    "# saved on Windows\r\nrequire \\\r\n  all DENIED\r\n": (403, 403),
    LOGIN + "Require valid-user": (401, 401),
    LOGIN + "Require valid-user\nDeny from all\nAllow from 127.0.0.1\nSatisfy any": (200, 200),
    LOGIN + "Require valid-user\nDeny from all\nSatisfy all": (403, 403),
    LOGIN + "<Limit POST>\nRequire valid-user\n</Limit>": (200, 401),
}


def entry(user, hashing):
    command = [installed("/usr/bin/htpasswd", "apache2-utils"), f"-nb{hashing}", user, "secret"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip() + "\n"


@each_kind
@pytest.mark.parametrize("at", ["", "/app"], ids=["root", "prefix"])
def test_access_rules_decide_as_in_apache(both, kind, at):
    names = " ".join(f"{n}/{PAGE[kind]}" for n in range(len(RULES)))
    files = {f"{n}/.htaccess": rules for n, rules in enumerate(RULES)}
    pair = both(names, files | {"users": entry("ann", "m")}, kind, at)
    pair.agree(
        {
            f"{method} {at}/{n}/{PAGE[kind]}": status
            for n, statuses in enumerate(RULES.values())
            for method, status in zip(("GET", "POST"), statuses, strict=True)
        }
    )


@each_kind
def test_rules_hold_in_folders_below_until_one_has_its_own(both, kind):
    page = PAGE[kind]
    rules = {"a/.htaccess": "Require all denied", "a/open/.htaccess": "Require all granted"}
    pair = both(f"{page} a/b/{page} a/open/{page}", rules, kind)
    hidden = f"/a /a/ /a/gone /a/b/{page} /a/b/{page}/x /a/open/../b/{page} //%61/b/{page}"
    pair.agree(dict.fromkeys(hidden.split(), 403) | {f"/{page}": 200, f"/a/open/{page}": 200})


@each_kind
def test_each_kind_of_hash_lets_its_user_in(both, kind):
    users = "".join(entry(f"user-{hashing}", hashing) for hashing in "mBsd")
    pair = both(PAGE[kind], {".htaccess": LOGIN + "Require valid-user", "users": users}, kind)
    for hashing in "mBsd":
        pair.agree({f"/{PAGE[kind]}": 200}, basic(f"user-{hashing}", "secret"))
        pair.agree({f"/{PAGE[kind]}": 401}, basic(f"user-{hashing}", "wrong"))


def test_users_and_groups_may_be_named(both):
    files = {
        ".htaccess": LOGIN + "AuthGroupFile SITE/groups",
        "one/.htaccess": "Require user ann",
        "group/.htaccess": "Require group staff",
        "users": entry("ann", "m") + entry("bob", "m"),
        "groups": "staff: bob eve\n",
    }
    pair = both("one/index.php group/index.php", files)
    pair.agree({"/one/": 200, "/group/": 401}, basic("ann", "secret"))
    pair.agree({"/one/": 401, "/group/": 200}, basic("bob", "secret"))


def test_a_rewrite_an_index_and_a_fallback_do_not_pass_a_guard(both):
    files = {
        ".htaccess": "RewriteEngine On\nRewriteRule ^door$ closed/a.txt",
        "closed/.htaccess": "Require all denied",
        "index/.htaccess": "DirectoryIndex /closed/a.txt",
        "named/.htaccess": "<Files index.php>\nRequire all denied\n</Files>",
        "fallback/.htaccess": "FallbackResource /closed/a.txt",
    }
    pair = both("closed/a.txt named/index.php", files)
    pair.agree(dict.fromkeys(["/door", "/index/", "/named/", "/fallback/gone"], 403))
