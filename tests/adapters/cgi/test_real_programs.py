"""git-http-backend, cgit, gitweb, hgweb and CGI.pm, unchanged."""

import hashlib
import os
import random
import re
import subprocess

import pytest

from adapters.real_programs import commit, git, installed
from harness.waiting import LIMIT, wait_for

DEBUG = ("--log-level", "debug")
BLOB = random.Random(0).randbytes(3 << 20)  # Over git's post buffer, so that a push is chunked.


@pytest.fixture(params=["cold", "warm"])
def mode(request):
    return request.param


def preload(gateway, mode, target, module):
    """If the test is warm, waits until an interpreter with that library serves the script."""
    pattern = rf"has preloaded \[[^]]*\b{module}\b"
    if mode == "warm":
        wait_for(lambda: gateway.get(target) and re.search(pattern, gateway.log), module)


@pytest.fixture
def repository(tmp_path, write):
    git("init", "-qb", "main", write("source/README", "Read me first\n").parent)
    commit(tmp_path / "source", "Plant the seed")
    git("clone", "-q", "--bare", tmp_path / "source", tmp_path / "repos/demo.git")
    return tmp_path / "repos/demo.git"


@pytest.mark.parametrize("flags", [[], ["--stream-body"]], ids=["spooled", "streamed"])
def test_git_clones_and_pushes(serve, repository, write, tmp_path, flags):
    backend = installed("/usr/lib/git-core/git-http-backend", "git")
    git("-C", repository, "config", "http.receivepack", "true")
    env = ["-e", f"GIT_PROJECT_ROOT={repository.parent}", "-e", "GIT_HTTP_EXPORT_ALL=1"]
    gateway = serve("--cgi", f"/git={backend}", *env, *flags)
    git("clone", "-q", f"{gateway.url}/git/demo.git", tmp_path / "first")
    assert (tmp_path / "first/README").read_text() == "Read me first\n"
    commit(write("first/blob", BLOB).parent, "Add a blob")
    git("-C", tmp_path / "first", "push", "-q")
    git("clone", "-q", f"{gateway.url}/git/demo.git", tmp_path / "second")
    assert (tmp_path / "second/blob").read_bytes() == BLOB
    assert gateway.get("/git/missing.git/info/refs").status == 404


def test_cgit_browses_a_repository(serve, repository, write):
    cgit = installed("/usr/lib/cgit/cgit.cgi", "cgit")
    config = write("cgitrc", f"virtual-root=/code/\nrepo.url=demo\nrepo.path={repository}\n")
    gateway = serve("--cgi", f"/code={cgit}", "-e", f"CGIT_CONFIG={config}")
    assert "href='/code/demo/'" in gateway.get("/code/").text
    assert "Plant the seed" in gateway.get("/code/demo/log/?h=main").text
    assert gateway.get("/code/demo/plain/README").text == "Read me first\n"
    assert gateway.get("/code/demo/plain/missing").status == 404


def test_gitweb_browses_a_repository(serve, repository, write, mode):
    gitweb = installed("/usr/share/gitweb/gitweb.cgi", "gitweb")
    config = write("gitweb.conf", f"$projectroot = '{repository.parent}';")
    gateway = serve("--cgi", f"/code={gitweb}", "-e", f"GITWEB_CONFIG={config}", *DEBUG)
    preload(gateway, mode, "/code", "CGI.pm")
    assert "/code?p=demo.git;a=summary" in gateway.get("/code").text
    assert "Plant the seed" in gateway.get("/code?p=demo.git;a=log").text
    assert gateway.get("/code/demo.git/blob_plain/HEAD:/README").text == "Read me first\n"
    assert gateway.get("/code?p=missing.git").status == 404


def hg(*arguments):
    environment = {"PATH": os.environ["PATH"], "HGRCPATH": "", "HGUSER": "A"}
    program = installed("/usr/bin/hg", "mercurial")
    subprocess.run([program, "-q", *arguments], env=environment, check=True, timeout=LIMIT)


def test_hgweb_browses_clones_and_takes_a_push(serve, write, tmp_path, mode):
    example = installed("/usr/share/doc/mercurial*/examples/hgweb.cgi", "mercurial").read_text()
    served = write("served/README", "Read me first\n").parent
    hg("init", served)
    hg("-R", served, "commit", "-Am", "Plant the seed")
    write("served/.hg/hgrc", "[web]\nallow-push = *\npush_ssl = false\n")
    write("hgweb.cgi", example.replace("/path/to/repo/or/config", str(served)))
    gateway = serve("--cgi", "/hg=hgweb.cgi", "-e", "PATH=/usr/bin:/bin", *DEBUG)
    preload(gateway, mode, "/hg", "re")
    assert "Plant the seed" in gateway.get("/hg/shortlog").text
    assert gateway.get("/hg/raw-file/tip/missing").status == 404
    hg("clone", f"{gateway.url}/hg", tmp_path / "copy")
    hg("-R", write("copy/blob", BLOB).parent, "commit", "-Am", "Add a blob")
    hg("-R", tmp_path / "copy", "push")
    assert gateway.get("/hg/raw-file/tip/blob").body == BLOB


def test_a_cgi_pm_form_takes_an_upload(site, write, mode):
    installed("/usr/share/perl5/CGI.pm", "libcgi-pm-perl")
    write(
        "cgi-bin/form.pl",
        r"""
        #!/usr/bin/perl -T
        use CGI;
        use Digest::MD5;
        my $q = CGI->new;
        print $q->header(-type => 'text/plain', -cookie => ['a=1', 'b=2']);
        print join "\n", $q->url, scalar $q->param('title'), scalar $q->param('file'),
            Digest::MD5->new->addfile($q->upload('file')->handle)->hexdigest;
        """,
    )
    part = b'--cut\r\nContent-Disposition: form-data; name="%s\r\n\r\n%s\r\n'
    form = (
        part % (b'title"', b"A title") + part % (b'file"; filename="a.bin"', BLOB) + b"--cut--\r\n"
    )
    headers = {"Host": "example.org:81", "Content-Type": "multipart/form-data; boundary=cut"}
    gateway = site(*DEBUG)
    preload(gateway, mode, "/form.pl", "CGI.pm")
    response = gateway.post("/form.pl", form, headers)
    digest = hashlib.md5(BLOB).hexdigest()
    assert response.text.split("\n") == [
        "http://example.org:81/form.pl",
        "A title",
        "a.bin",
        digest,
    ]
    assert response.headers.get_all("Set-Cookie") == ["a=1", "b=2"]
