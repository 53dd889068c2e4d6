"""Debian's WordPress, on a MariaDB of the test's own."""

import getpass
import json
import random
import shutil
import struct
import subprocess
import zlib

import pytest

from adapters.open_folder import fill
from adapters.php.browser import Browser, hidden_fields
from adapters.real_programs import installed
from harness.waiting import wait_for

CONFIG = """<?php
define('DB_NAME', 'blog');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:' . getenv('DATABASE_SOCKET'));
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
"""

PLUGIN = """<?php
add_filter('pre_wp_mail', '__return_true');
add_filter('pre_http_request', fn() => new WP_Error('offline', 'This site makes no requests.'));
"""


@pytest.fixture
def database(tmp_path_factory):
    """Its socket. With no grant tables there is nothing to install."""
    folder = tmp_path_factory.mktemp("db")
    (folder / "data/blog").mkdir(parents=True)
    command = [
        installed("/usr/sbin/mariadbd", "mariadb-server"),
        "--no-defaults",
        f"--user={getpass.getuser()}",
        f"--datadir={folder}/data",
        f"--socket={folder}/socket",
        "--skip-networking",
        "--skip-grant-tables",
        "--skip-innodb",
        "--default-storage-engine=MyISAM",
    ]
    log = folder / "log"
    with log.open("w") as output, subprocess.Popen(command, stderr=output) as server:

        def is_ready():
            assert server.poll() is None, log.read_text()
            return "ready for connections" in log.read_text()

        try:
            wait_for(is_ready, "MariaDB to start")
            yield folder / "socket"
        finally:
            server.kill()


@pytest.fixture
def folder(tmp_path):
    source = installed("/usr/share/wordpress", "wordpress")
    installed(f"{source}/wp-content/themes/twentytwentythree", "wordpress-theme-twentytwentythree")
    installed("/usr/lib/php/*/mysqli.so", "php-mysql")
    installed("/usr/lib/php/*/gd.so", "php-gd")
    copy = tmp_path / "wordpress"
    subprocess.run(["cp", "-rL", source, copy], check=True)
    (copy / ".htaccess").unlink()
    yield fill(copy, {"wp-config.php": CONFIG, "wp-content/mu-plugins/offline.php": PLUGIN})
    shutil.rmtree(copy)


def picture(side):
    """A PNG of noise, which does not compress."""

    def chunk(kind, data):
        checksum = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + checksum

    noise = random.Random(1)
    rows = b"".join(b"\0" + noise.randbytes(3 * side) for _ in range(side))
    head = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def install(browser):
    assert browser.get("/").headers["Location"].endswith("/wp-admin/install.php")
    fields = {
        "weblog_title": "Test blog",
        "user_name": "ann",
        "admin_password": "secret",
        "admin_password2": "secret",
        "admin_email": "ann@example.org",
    }
    assert "Success!" in browser.submit("/wp-admin/install.php?step=2", fields).text


def log_in(browser):
    assert "/wp-login.php" in browser.get("/wp-admin/").headers["Location"]
    assert browser.submit("/wp-login.php", {"log": "ann", "pwd": "secret"}).status == 302
    assert "Howdy" in browser.get("/wp-admin/profile.php").text


def choose_pretty_permalinks(browser):
    page = "/wp-admin/options-permalink.php"
    choice = {"selection": "/%postname%/", "permalink_structure": "/%postname%/"}
    assert browser.submit(page, hidden_fields(browser.get(page).text) | choice).status < 400
    assert browser.get(page).status == 200


def check_permalinks(visitor):
    assert "Welcome to WordPress" in visitor.get("/hello-world/").text
    assert visitor.get("/?p=1").headers["Location"].endswith("/hello-world/")
    assert visitor.get("/no-such-post/").status == 404
    assert json.loads(visitor.get("/wp-json/wp/v2/posts").text)[0]["slug"] == "hello-world"


def upload_picture(browser, visitor):
    page, content = "/wp-admin/media-new.php", picture(400)
    fields = hidden_fields(browser.get(page).text) | {"html-upload": "Upload"}
    assert browser.upload(page, fields, "async-upload", "noise.png", content).status == 302
    [media] = json.loads(visitor.get("/wp-json/wp/v2/media").text)
    assert visitor.get(media["source_url"]).body == content
    thumbnail = visitor.get(media["media_details"]["sizes"]["thumbnail"]["source_url"])
    assert (thumbnail.status, thumbnail.headers["Content-Type"]) == (200, "image/png")


def test_wordpress_installs_logs_in_has_permalinks_and_takes_a_picture(serve, folder, database):
    # WordPress writes .htaccess only for a server that it takes for Apache.
    env = "-e", "SERVER_SOFTWARE=Apache", "-e", f"DATABASE_SOCKET={database}"
    gateway = serve("--php", folder, "--processes", 2, *env)
    admin, visitor = Browser(gateway), Browser(gateway)
    install(admin)
    log_in(admin)
    choose_pretty_permalinks(admin)
    assert "RewriteRule" in (folder / ".htaccess").read_text()
    check_permalinks(visitor)
    upload_picture(admin, visitor)
    assert visitor.get("/wp-config.php").text == ""

    (folder / ".htaccess").unlink()
    check_permalinks(visitor)
