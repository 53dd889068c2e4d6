import base64
import random
import select
import subprocess

import pytest

from adapters.real_programs import commit, git, installed
from harness.gateway import run_foregate
from harness.waiting import wait_for


def entry(user, password, kind="-B"):
    htpasswd = installed("/usr/bin/htpasswd", "apache2-utils")
    made = subprocess.run([htpasswd, "-nb", kind, user, password], capture_output=True, check=True)
    return made.stdout.strip() + b"\n"


def basic(user, password):
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


@pytest.fixture
def locked(serve, write):
    """Starts a site of one page behind a password file with these lines."""

    def gateway(lines):
        write("site/index.html", "inside")
        write("users", lines)
        return serve("--static", "site", "--auth-file", "users")

    return gateway


@pytest.mark.parametrize("kind", ["-B", "-m", "-s", "-d", "-2", "-5"])
def test_each_hash_of_htpasswd_admits_its_own_password_only(locked, kind):
    passwords = {"ann": "a", "bob": "p:ä ss", "zoë": "longer than one MD5 digest, and than two"}
    gateway = locked(b"".join(entry(*pair, kind) for pair in passwords.items()))
    for _ in "hashed", "remembered":
        for user, password in passwords.items():
            assert gateway.get("/", basic(user, password)).text == "inside"
            assert gateway.get("/", basic(user, "x" + password)).status == 401
        for user in "bob", "Ann", "stranger", "":
            assert gateway.get("/", basic(user, "a")).status == 401


def test_missing_or_malformed_credentials_get_the_challenge(locked):
    gateway = locked(entry("ann", "a"))
    for value in None, "Basic", "Basic !!!!", "Basic ====", "Basic YW5u", "Bearer YW5uOmE=":
        response = gateway.get("/missing", {"Authorization": value} if value else {})
        assert (response.status, response.headers["WWW-Authenticate"]) == (401, 'Basic realm="/"')
    assert gateway.get("/", {"Authorization": "bASIC  YW5uOmE="}).status == 200


def test_a_slow_hash_holds_up_no_other_request(locked):
    gateway = locked(entry("ann", "a").replace(b"$05$", b"$24$"))  # It takes many minutes.
    with gateway.connect() as slow:
        slow.send_request("GET", "/", headers=basic("ann", "a"))
        assert [gateway.get("/").status for _ in range(8)] == [401] * 8
        assert not select.select([slow.socket], [], [], 0)[0]


def test_a_file_works_as_people_save_it(locked):
    lines = entry("ann", "a") + b"\n# Staff\n  " + entry("bob", "b").strip() + b":Bob B. "
    gateway = locked(b"\xef\xbb\xbf" + lines.replace(b"\n", b"\r\n"))
    assert [gateway.get("/", basic(user, user[0])).status for user in ("ann", "bob")] == [200, 200]


def test_an_edit_also_ends_remembered_passwords(locked, write):
    gateway = locked(entry("ann", "old") + entry("bob", "b"))
    assert gateway.get("/", basic("ann", "old")).status == 200
    assert gateway.get("/", basic("bob", "b")).status == 200
    write("users", entry("ann", "new"))
    wait_for(lambda: gateway.get("/", basic("ann", "new")).status == 200, "the new password")
    assert gateway.get("/", basic("ann", "old")).status == 401
    assert gateway.get("/", basic("bob", "b")).status == 401


def test_a_file_that_breaks_or_goes_denies_until_it_is_mended(locked, write):
    line = entry("ann", "a")
    gateway = locked(line)

    def wait_for_status(status):
        wait_for(lambda: gateway.get("/", basic("ann", "a")).status == status, status)

    file = write("users", line + b"oops\n")
    wait_for_status(500)
    gateway.wait_for_log(f"{file}: line 2: ")
    write("users", line)
    wait_for_status(200)
    file.unlink()
    wait_for_status(500)
    gateway.wait_for_log(f"{file}: there is no such password file")


def test_a_plain_password_or_a_cut_hash_denies_its_user_and_is_named(locked):
    gateway = locked(entry("ann", "a") + b"bob:b\n" + entry("cy", "c")[:-9])
    statuses = [gateway.get("/", basic(user, user[0])).status for user in ("ann", "bob", "cy")]
    assert statuses == [200, 401, 401]
    gateway.wait_for_log(r"users: line 2: .*htpasswd -B")
    gateway.wait_for_log(r"users: line 3: .*htpasswd -B")


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "No such file"), (b"\n\noops", "line 3"), ("a:b".encode("utf-16"), "UTF-8")],
)
def test_a_file_that_is_broken_at_the_start_exits_2(write, tmp_path, content, message):
    if content:
        write("users", content)
    result = run_foregate("--static", ".", "--auth-file", "users", "--check", cwd=tmp_path)
    assert result.returncode == 2
    assert f"auth_file: {tmp_path}/users: " in result.stderr
    assert message in result.stderr


def test_a_backend_gets_the_user_and_not_the_password(start, backend, write):
    site = start("--auth-file", write("users", entry("ann", "a")), backend=backend)
    assert site.post("/refused", b"body", basic("ann", "b")).status == 401
    variables = site.report("/admitted", basic("ann", "a"))
    assert (variables["REMOTE_USER"], variables["AUTH_TYPE"]) == ("ann", "Basic")
    assert "HTTP_AUTHORIZATION" not in variables
    assert site.seen() == ["/admitted"]


def test_a_php_site_gets_the_user(serve, write):
    write("site/index.php", "<?php echo $_SERVER['REMOTE_USER'];")
    gateway = serve("--php", "site", "--auth-file", write("users", entry("ann", "a")))
    assert gateway.get("/page", basic("ann", "a")).text == "ann"


def test_git_pushes_5_mb_behind_a_password(serve, write, tmp_path):
    git("init", "-qb", "main", "--bare", tmp_path / "repos/demo.git")
    gateway = serve(
        *("--cgi", f"/git={installed('/usr/lib/git-core/git-http-backend', 'git')}"),
        *("-e", f"GIT_PROJECT_ROOT={tmp_path}/repos", "-e", "GIT_HTTP_EXPORT_ALL=1"),
        *("--auth-file", write("users", entry("ann", "right"))),
    )
    right, wrong = (
        gateway.url.replace("//", f"//ann:{password}@") + "/git/demo.git"
        for password in ("right", "wrong")
    )
    blob = write("work/blob", random.Random(0).randbytes(5_000_000))
    git("init", "-qb", "main", blob.parent)
    commit(blob.parent, "Add a blob")
    with pytest.raises(subprocess.CalledProcessError):
        git("-C", blob.parent, "push", "-q", wrong, "main")
    git("-C", blob.parent, "push", "-q", right, "main")  # It needs REMOTE_USER to allow this.
    git("clone", "-q", right, tmp_path / "copy")
    assert (tmp_path / "copy/blob").read_bytes() == blob.read_bytes()
