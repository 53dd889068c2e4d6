"""The very next request sees a change, whether or not the cache has the file."""

import os
import time

import pytest

GZIP = {"Accept-Encoding": "gzip"}
SETTLING = 2.1  # Only a file that has not changed for two seconds is cached.


def rewrite_in_place(file):
    """Its size, inode and time of modification stay, as after `cp -p` of a reproducible build."""
    before = file.stat()
    file.write_text("new")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace(file):
    file.with_name("next").write_text("new")
    file.with_name("next").replace(file)


def test_quick_edits_are_each_seen(static, write):
    with static().connect() as connection:
        for number in range(100, 300):
            write("site/a.txt", str(number))
            assert connection.request("GET", "/a.txt").text == str(number)


def test_a_file_that_appears_is_sent(static, write):
    gateway = static()
    assert gateway.get("/new/a.txt").status == 404
    write("site/new/a.txt", "a")
    assert gateway.get("/new/a.txt").text == "a"


@pytest.mark.parametrize("change", [rewrite_in_place, replace])
def test_a_cached_file_that_changes_is_sent_anew(static, write, change):
    file = write("site/a.txt", "old")
    gateway = static()
    time.sleep(SETTLING)
    tag = gateway.get("/a.txt").headers["ETag"]
    assert gateway.get("/a.txt", {"If-None-Match": tag}).status == 304
    change(file)
    response = gateway.get("/a.txt", {"If-None-Match": tag})
    assert (response.status, response.text) == (200, "new")


def test_a_cached_file_is_not_sent_once_it_is_removed_or_made_a_program(static, write):
    removed, program = write("site/a", "a"), write("site/b", "#!/bin/sh\n", mode=0o644)
    gateway = static()
    time.sleep(SETTLING)
    assert [gateway.get(target).status for target in ("/a", "/b")] == [200, 200]
    removed.unlink()
    program.chmod(0o755)
    assert [gateway.get(target).status for target in ("/a", "/b")] == [404, 404]


def test_a_cached_sibling_is_not_sent_once_it_or_its_original_changes(static, write):
    for name in "a.js", "a.js.gz", "b.js", "b.js.gz":
        write(f"site/{name}", name)
    gateway = static()
    time.sleep(SETTLING)
    assert [gateway.get(f"/{name}.js", GZIP).text for name in "ab"] == ["a.js.gz", "b.js.gz"]
    write("site/a.js", "edited")
    write("site/b.js.gz", "packed again")
    assert [gateway.get(f"/{name}.js", GZIP).text for name in "ab"] == ["edited", "packed again"]


def test_a_swapped_release_link_takes_effect_at_once(serve, write, tmp_path):
    for release in "12":
        os.utime(write(f"releases/{release}/public/index.html", release), (1, 1))
    (tmp_path / "current").symlink_to("releases/1")
    gateway = serve("--static", "current/public")
    time.sleep(SETTLING)
    tag = gateway.get("/").headers["ETag"]
    for release in "2121":
        (tmp_path / "next").symlink_to(f"releases/{release}")
        (tmp_path / "next").replace(tmp_path / "current")
        response = gateway.get("/", {"If-None-Match": tag})
        assert (response.status, response.text) == (200, release)
        tag = response.headers["ETag"]
