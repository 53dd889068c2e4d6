"""Debian's DokuWiki, laid out as its own download is: with data/ and conf/ inside the site."""

import shutil
import subprocess

import pytest

from adapters.open_folder import fill
from adapters.php.browser import Browser, hidden_fields
from adapters.real_programs import installed

SETTINGS = """<?php
$conf['savedir'] = './data';
$conf['updatecheck'] = 0;
$conf['dnslookups'] = 0;
$conf['useacl'] = 0;
$conf['userewrite'] = 2;
"""
DATA = "attic cache index locks log media media_attic media_meta meta pages tmp"


@pytest.fixture
def folder(tmp_path):
    copy = tmp_path / "dokuwiki"
    subprocess.run(["cp", "-rL", installed("/usr/share/dokuwiki", "dokuwiki"), copy], check=True)
    (copy / "inc/preload.php").unlink()  # It points at Debian's own folders.
    private = shutil.ignore_patterns("*.auth.php", "local.php")
    shutil.copytree("/etc/dokuwiki", copy / "conf", ignore=private)
    for name in DATA.split():
        (copy / "data" / name).mkdir(parents=True)
    shutil.copy(copy / "conf/.htaccess", copy / "data")
    (copy / ".htaccess").unlink()
    yield fill(copy, {"conf/local.php": SETTINGS})
    shutil.rmtree(copy)


def test_a_page_is_edited_while_data_and_conf_stay_private(serve, folder):
    browser = Browser(serve("--php", folder, "--processes", 2))
    form = hidden_fields(browser.get("/doku.php/notes?do=edit").text)
    edit = {"do[save]": "1", "wikitext": "Some **bold** words"}
    assert browser.submit("/doku.php/notes", form | edit).status == 302
    assert "Some <strong>bold</strong> words" in browser.get("/doku.php/notes").text
    assert browser.get("/lib/exe/css.php").headers["Content-Type"].startswith("text/css")

    assert (folder / "data/pages/notes.txt").read_text() == edit["wikitext"]
    for path in (
        "/data/pages/notes.txt",
        "/lib/../data//pages/notes.txt",
        "/%64ata/pages/notes.txt",
        "/data/",
        "/conf/local.php",
        "/conf/mime.conf",
        "/conf/gone",
    ):
        assert browser.get(path).status == 403, path
