"""`user`, `group`, and the refusal to run scripts as root for the whole network."""

import os
import pwd
import signal
import tempfile
from pathlib import Path

import pytest

from harness.gateway import run_foregate
from harness.processes import children_of, is_running, status_of
from harness.waiting import wait_for

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user")

NOBODY = pwd.getpwnam("nobody")

FILES = {
    "id.cgi": '#!/bin/sh\nprintf "Content-Type: text/plain\\n\\n"; echo $(id -u; id -G; wc -c)\n',
    "id.fcgi": """#!/usr/bin/perl
use FCGI;
my $request = FCGI::Request();
print "Content-Type: text/plain\\n\\n$>" while $request->Accept() >= 0;
""",
    "app.py": """import os
importer = os.getuid()
def application(environ, start_response):
    start_response("200 OK", [])
    return [b"%d" % importer]
""",
}


@pytest.fixture
def serve_as(serve):
    """Serves all three backends from a folder that, unlike tmp_path, any user can reach."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        for file, text in FILES.items():
            (folder / file).write_text(text)
            (folder / file).chmod(0o755)
        routes = ("app", "--cgi", "/cgi=id.cgi", "--pool", "/pool=./id.fcgi", "--processes", 1)
        yield lambda *flags, **options: serve(
            *routes, "--spool-dir", "/var/tmp", *flags, cwd=folder, **options
        )


def ids(pid, kind):
    """The real, effective, saved and file system ones together."""
    return set(map(int, status_of(pid)[kind].split()))


@pytest.mark.parametrize(
    ("flags", "uid", "gid"),
    [
        (["--user", "nobody"], NOBODY.pw_uid, NOBODY.pw_gid),
        (["--user", "nobody", "--group", 4243], NOBODY.pw_uid, 4243),
        (["--user", 4242], 4242, 4242),
    ],
)
def test_everything_but_the_supervisor_runs_as_the_user(serve_as, flags, uid, gid):
    site = serve_as(*flags, extra_groups=[0])
    assert (int(site.get("/").text), int(site.get("/pool").text)) == (uid, uid)
    assert site.post("/cgi", b"x" * 500_000).text == f"{uid} {gid} 500000\n"
    assert ids(site.process.pid, "Uid") == {0}
    for child in children_of(site.process.pid):
        assert (ids(child, "Uid"), ids(child, "Gid")) == ({uid}, {gid})
        assert ids(child, "Groups") <= {gid}


def test_the_address_is_bound_before_the_user_changes(serve_as, tmp_path):
    tmp_path.chmod(0o700)
    assert serve_as("--user", "nobody", bind=f"unix:{tmp_path}/s").get().status == 200


def test_replacements_run_as_the_user_and_go_with_the_supervisor(serve_as):
    site = serve_as("--user", "nobody")
    first = children_of(site.process.pid)
    for child in first:
        os.kill(child, signal.SIGKILL)
    wait_for(lambda: not any(map(is_running, first)), "them to die")
    assert {int(site.get(path).text) for path in ("/", "/pool")} == {NOBODY.pw_uid}
    children = children_of(site.process.pid)
    site.stop(signal.SIGKILL)
    wait_for(lambda: not any(map(is_running, children)), "its children to end")


@pytest.mark.parametrize(
    ("arguments", "refused"),
    [
        ("--cgi . -b :0", True),
        ("--pool true -b 127.0.0.1:0 -b [::]:0", True),
        ("--cgi . -b :0 --group 4243", True),
        ("--cgi . -b :0 --user root", False),
        ("--cgi . -b localhost:0 -b [::1]:0 -b unix:s", False),
        ("--fastcgi unix:s -b :0", False),
    ],
)
def test_root_must_name_a_user_to_run_scripts_for_the_network(tmp_path, arguments, refused):
    result = run_foregate(*arguments.split(), "--check", cwd=tmp_path)
    assert result.returncode == (2 if refused else 0)
    assert ("user: scripts would run as root" in result.stderr) == refused
