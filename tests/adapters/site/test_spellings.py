"""No spelling of a URL leaves the folder, shows source, runs an upload or passes a guard."""

import collections
import random

import pytest

from adapters.real_programs import installed

# Whatever must not come back says SECRET: a file's text, or the output of what must not run.
SHELL = '#!/bin/sh\n# SECRET\nprintf "Content-Type: text/plain\\n\\n%s%s" {}\n'
PHP = "<?php /* SECRET */ echo '{}';"
SECRET_SHELL, SECRET_PHP = SHELL.format("SEC RET"), PHP.format("SECRET")
GUARDED = ["denied", "locked", "inner", "ruled", ".hidden", "../site-old", ".."]
FILES = {
    "open.txt": "public",
    "open.cgi": SHELL.format("pub lic"),
    "open.php": PHP.format("public"),
    "open.php.bak": SECRET_PHP,
    "open.cgi~": SECRET_SHELL.removeprefix("#!"),
    "library.inc": SECRET_PHP,
    "dump.sql": "SECRET",
    "ruled/.htaccess": "# SECRET\nRequire all denied\n",
    # These two may be sent, and say it only if they run.
    "uploads/picture.jpg": "<?php echo 'SEC', 'RET';",
    "uploads/picture.php.jpg": "<?php echo 'SEC', 'RET';",
    "uploads/shell.PHP": SECRET_PHP,
} | {
    f"{folder}/{name}": text
    for folder in GUARDED
    for name, text in {"index.html": "SECRET", "a.cgi": SECRET_SHELL, "a.php": SECRET_PHP}.items()
}
SEPARATORS = ["//", "/./", "/x/../", "/%2e/", "/x/%2e%2e/", "%2f", "%252f", "\\", "%5c", "/.//"]
DETOURS = ["..", "%2e%2e", ".%2e", "%252e%252e", "..;", "%c0%ae%c0%ae", "....", "site", "uploads"]
ENDINGS = [
    *(".", "/", "/.", "//", "%20", "%00", "%00.jpg", "%0a", "%3f", "%23", "?", "?.php", ";a.jpg"),
    *("/x.php", "/x.cgi", "/x.jpg", "/.php", "%00.php", "/..", "/../a.php", "::$DATA", "%", "~"),
]


def respell(path, chance):
    def letter(c):
        c = c.swapcase() if chance.random() < 0.01 else c
        return chance.choices([c, f"%{ord(c):02x}", f"%25{ord(c):02X}"], [90, 9, 0.3])[0]

    segments = ["".join(map(letter, segment)) for segment in path.split("/")]
    if chance.random() < 0.2:
        segments.pop()
    while chance.random() < 0.2:
        segments.insert(chance.randint(0, len(segments)), chance.choice(DETOURS))
    url = ""
    for segment in segments:
        url += chance.choice(SEPARATORS) if url and chance.random() < 0.25 else "/"
        url += segment + (chance.choice(ENDINGS) if chance.random() < 0.05 else "")
    while chance.random() < 0.35:
        url += chance.choice(ENDINGS)
    return url if url.startswith("/") else f"/{url}"


@pytest.mark.parametrize("mount", ["", "/site"], ids=["at the root", "mounted"])
@pytest.mark.parametrize("kind", ["static", "php", "cgi"])
def test_no_spelling_gives_a_secret_away(serve, write, kind, mount):
    installed("/usr/sbin/php-fpm*", "php-fpm")
    for name, text in FILES.items():
        write(f"site/{name}", text)
    write("users", "")
    write(
        "site.toml",
        f"""
        processes = 1
        scripts = ".cgi"
        deny = ["/denied", "*.sql"]
        route = [
            {{ path = "{mount}/", {kind} = "site" }},
            {{ path = "{mount}/locked", {kind} = "site/locked", auth_file = "users" }},
            {{ path = "{mount}/inner", {kind} = "site/inner", internal = true }},
        ]
        """,
    )
    gateway, chance = serve("-c", "site.toml"), random.Random(f"{kind}{mount}")
    statuses, public = collections.Counter(), 0
    for _ in range(3000):
        url = respell(f"{mount}/{chance.choice(list(FILES))}"[1:], chance)
        response = gateway.get(url)
        assert b"SECRET" not in response.body, url
        assert response.status < 500, url
        assert not response.headers.get("Location", "").startswith(("//", "/\\")), url
        statuses[response.status] += 1
        public += response.body == b"public"
    # The spellings are near enough to reach the files and each guard.
    assert min(public, *(statuses[status] for status in (400, 401, 403, 404))) >= 20, statuses
