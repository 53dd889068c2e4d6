from urllib.parse import quote

SOURCE = ["php", *(f"php{n}" for n in range(3, 9)), "phtml", "phar", "phps", "inc", "cgi", "fcgi"]
COPIES = ["{}", "{}~", "#{}#", "{}.bak", "{}.orig", "{}.1", "{}.gz", "{}.tar.gz", "{}_old"]


def sent(gateway, names):
    """Those that get anything but 404."""
    return [name for name in names if gateway.get(f"/{quote(name)}").status != 404]


def with_copies(*names):
    return [copy.format(name) for name in names for copy in COPIES]


def test_dotfiles_but_for_well_known(static, write):
    names = [".env", ".git/config", "a/.htpasswd", ".well-known/.a", ".well-known/security.txt"]
    for name in names:
        write(f"site/{name}", "x")
    assert sent(static(), [*names, ".git", ".git/"]) == [".well-known/security.txt"]


def test_script_source_and_its_copies(static, write):
    names = with_copies(*(f"a.{suffix}" for suffix in SOURCE), "B.PHP")
    for name in [*names, "jquery.php.js"]:
        write(f"site/{name}", "x")
    assert sent(static(), [*names, "jquery.php.js"]) == ["jquery.php.js"]


def test_executables_that_start_with_a_hash_bang_and_their_copies(static, write):
    names = with_copies("deploy", "tool.py")
    for name in names:
        write(f"site/{name}", "x")
    write("site/deploy", "#!/bin/sh\n")
    write("site/tool.py", b"\xef\xbb\xbf#!/usr/bin/python3\n", mode=0o755)
    write("site/install.sh", "#!/bin/sh\n", mode=0o644)
    write("site/photo.jpg", "x", mode=0o777)
    assert sent(static(), [*names, "install.sh", "photo.jpg"]) == ["install.sh", "photo.jpg"]


def test_backups_of_scripts_that_have_lost_their_suffix_or_run_bit(static, write):
    files = {"config.bak": "\n<?php $key = 1;", "gone.pl.OLD": "#!/bin/perl", "notes.bak": "x"}
    for name, text in files.items():
        write(f"site/{name}", text.encode(), mode=0o644)
    assert sent(static(), files) == ["notes.bak"]


def test_copies_of_what_scripts_names(static, write):
    names = with_copies("a.pl")[1:]
    for name in [*names, "a.plist"]:
        write(f"site/{name}", "x")
    assert sent(static("--scripts", ".pl"), [*names, "a.plist"]) == ["a.plist"]


def test_suffixes_that_htaccess_gives_a_handler(static, write):
    write("site/.htaccess", "AddHandler application/x-httpd-php .page\n")
    names = [*with_copies("a.page"), "a.txt"]
    for name in names:
        write(f"site/{name}", "x")
    assert sent(static(), names) == ["a.txt"]


def test_our_own_settings_passwords_and_log_under_any_name(serve, write, tmp_path):
    names = [*with_copies("site.toml", "users.txt"), "other.toml"]
    for name in names:
        write(name, "")
    write(
        "site.toml",
        """
        static = "."
        [[route]]
        path = "/private"
        static = "."
        auth_file = "users.txt"
        """,
    )
    gateway = serve("-c", "site.toml")
    (tmp_path / "alias.txt").hardlink_to(tmp_path / "users.txt")
    (tmp_path / "server.log").symlink_to(f"/proc/{gateway.process.pid}/fd/2")
    write("server.log.1", "rotated")
    assert sent(gateway, [*names, "alias.txt", "server.log", "server.log.1"]) == ["other.toml"]


def test_a_hidden_file_is_no_index_file_or_sibling(static, write, tmp_path):
    write("site/index.html", "#!/bin/sh\necho secret\n")
    write("site/a.txt", "a")
    write("site/a.txt.gz", "#!/bin/sh\necho secret\n")
    gateway = static()
    assert gateway.get("/").status == 404
    assert gateway.get("/a.txt", {"Accept-Encoding": "gzip"}).text == "a"
