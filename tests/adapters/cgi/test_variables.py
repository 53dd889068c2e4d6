"""What a script is told, and what it starts with."""

import os
import re
import signal

import pytest


def test_a_script_gets_the_variables_that_real_programs_need(serve, variables, tmp_path):
    gateway = serve("--cgi", "/bin=cgi-bin")
    with gateway.connect() as client:
        headers = {"Host": "example.org", "Content-Type": "text/x-note", "X-Two-Words": "a b"}
        seen = variables(client.request("POST", "/bin/%65nv/a%20b?q=%41+b", b"hello", headers))
        ports = client.socket.getsockname()[1], client.socket.getpeername()[1]
    expected = {
        "GATEWAY_INTERFACE": "CGI/1.1",
        "SERVER_PROTOCOL": "HTTP/1.1",
        "REQUEST_METHOD": "POST",
        "REQUEST_URI": "/bin/%65nv/a%20b?q=%41+b",
        "REQUEST_SCHEME": "http",
        "QUERY_STRING": "q=%41+b",
        "SCRIPT_NAME": "/bin/env",
        "PATH_INFO": "/a b",
        "SCRIPT_FILENAME": f"{tmp_path}/cgi-bin/env",
        "DOCUMENT_ROOT": f"{tmp_path}/cgi-bin",
        "PATH_TRANSLATED": f"{tmp_path}/cgi-bin/a b",
        "SERVER_NAME": "example.org",
        "SERVER_ADDR": "127.0.0.1",
        "SERVER_PORT": str(ports[1]),
        "REMOTE_ADDR": "127.0.0.1",
        "REMOTE_PORT": str(ports[0]),
        "REDIRECT_STATUS": "200",
        "CONTENT_LENGTH": "5",
        "CONTENT_TYPE": "text/x-note",
        "HTTP_X_TWO_WORDS": "a b",
        "HTTPS": None,
    }
    assert {name: seen.get(name) for name in expected} == expected
    assert seen["SERVER_SOFTWARE"].startswith("foregate/")


def test_a_bare_request_has_an_empty_query_and_no_length(site, variables):
    seen = variables(site().get("/env"))
    assert seen["QUERY_STRING"] == ""
    assert not {"CONTENT_LENGTH", "CONTENT_TYPE", "PATH_TRANSLATED"} & seen.keys()


def test_the_query_never_becomes_arguments(site, script):
    script("count", "ok; echo $#")
    assert site().get("/count?-s+word").text == "0\n"


def test_env_adds_variables_and_beats_ours_and_the_clients(site, variables):
    gateway = site("-e", "SERVER_SOFTWARE=Apache/2", "-e", "DSN=a=b c", "-e", "HTTP_X_ROLE=guest")
    seen = variables(gateway.get("/env", {"X-Role": "admin"}))
    assert seen["SERVER_SOFTWARE"] == "Apache/2"
    assert (seen["DSN"], seen["HTTP_X_ROLE"]) == ("a=b c", "guest")


def test_path_translated_follows_a_document_root_from_env(site, variables):
    seen = variables(site("-e", "DOCUMENT_ROOT=/srv/www").get("/env/page"))
    assert seen["PATH_TRANSLATED"] == "/srv/www/page"


def test_only_the_path_and_the_locale_are_inherited(site, variables):
    inherited = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "LC_TIME": "C", "TZ": "Asia/Tokyo"}
    seen = variables(site(env=inherited | {"DB_PASSWORD": "x", "HOME": "/home/x"}).get("/env"))
    assert seen.items() >= inherited.items()
    assert not {"DB_PASSWORD", "HOME"} & seen.keys()


@pytest.mark.parametrize(
    ("target", "name", "rest"),
    [
        ("/env", "/env", ""),
        ("/env/", "/env", "/"),
        ("/env/deep/env", "/env", "/deep/env"),
        ("/deep/env/env", "/deep/env", "/env"),
        ("/env/%2541%2Fb", "/env", "/%41/b"),
        ("//deep//env//a//b", "/deep/env", "//a//b"),
        ("/deep/../env/.git/caf%C3%A9", "/env", "/.git/café"),
    ],
)
def test_the_first_regular_file_is_the_script(site, variables, tmp_path, target, name, rest):
    (tmp_path / "cgi-bin/deep").mkdir()
    (tmp_path / "cgi-bin/deep/env").symlink_to("../env")
    seen = variables(site().get(target))
    assert (seen["SCRIPT_NAME"], seen["PATH_INFO"]) == (name, rest)


@pytest.mark.parametrize(
    ("target", "name", "rest"),
    [("/", "", "/"), ("/env/a", "", "/env/a"), ("/app", "/app", ""), ("/app/a", "/app", "/a")],
)
def test_one_program_is_named_by_its_mount(serve, variables, target, name, rest):
    seen = variables(serve("--cgi", "cgi-bin/env", "--cgi", "/app=cgi-bin/env").get(target))
    assert (seen["SCRIPT_NAME"], seen["PATH_INFO"]) == (name, rest)


def test_a_script_runs_in_its_own_folder(site, script, tmp_path):
    script("two words/where", "ok; pwd")
    assert site().get("/two%20words/where").text == f"{tmp_path}/cgi-bin/two words\n"


def test_a_script_has_only_descriptors_0_to_2(site, script):
    script("list", "ok; exec ls /proc/self/fd")
    with open(os.devnull) as inherited:
        gateway = site(pass_fds=[inherited.fileno()])
    assert gateway.post("/list", bytes(1 << 20)).text.split() == ["0", "1", "2", "3"]  # 3 is ls's.


def test_a_script_has_default_signal_handling(site, write):
    def disturb_signals():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    # Not a shell, which would clear its own mask.
    write(
        "cgi-bin/signals", "#!/usr/bin/env -S sed -n -e 1iA:b\\\\n -e /^Sig/p /proc/self/status\n"
    )
    text = site(preexec_fn=disturb_signals).get("/signals").text
    masks = [int(mask, 16) for mask in re.findall(r"Sig(?:Blk|Ign):\s(\w+)", text)]
    assert masks == [0, 0]
