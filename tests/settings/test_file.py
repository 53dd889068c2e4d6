"""The TOML file, and how it combines with flags."""

import stat

import pytest

from harness.gateway import run_foregate

SITE = """\
bind = "127.0.0.1:0"  # One value stands for a list.
workers = 2
max_body = "1 KiB"

[[route]]
path = "/café"
cgi = "show.cgi"
env = { WORD = "thé" }

[[route]]
app = "hello"
"""


@pytest.mark.parametrize(
    "content",
    [SITE.encode(), SITE.replace("\n", "\r\n").encode(), SITE.rstrip().encode("utf-8-sig")],
    ids=["LF", "CRLF", "byte-order mark"],
)
def test_a_file_works_however_it_was_saved(serve, write, content):
    site = serve("-c", write("site.toml", content), bind=None)
    assert site.get("/caf%C3%A9?WORD").text == "thé"
    assert [site.post("/", b"x" * size).status for size in (1024, 1025)] == [200, 413]
    assert len(site.workers()) == 2


def test_paths_are_relative_to_the_file(serve, write, tmp_path):
    write("site/inner.py", "import hello; application = hello.make(hello.__file__)")
    write("site/bin/run", '#!/bin/sh\nprintf "Content-Type: text/plain\\n\\nrun"\n')
    write("site/scripts/page.x", "")
    write(
        "site/site.toml",
        """
        bind = ["unix:socket"]
        spool_dir = "scripts"
        route = [
            { app = "inner" },
            { path = "/file", app = "inner.py" },
            { path = "/cgi", cgi = "scripts", interpreters = { ".x" = "bin/run" } },
        ]
        """,
    )
    site = serve("-c", "site/site.toml", "--cgi", "/flag=show.cgi", bind=None)
    assert site.url == f"unix:{tmp_path}/site/socket"
    assert site.get("/").text == site.get("/file").text == f"{tmp_path}/site/hello.py"
    assert site.get("/cgi/page.x").text == "run"
    assert site.get("/flag?SCRIPT_FILENAME").text == f"{tmp_path}/show.cgi"


def test_a_pools_command_and_a_workers_socket_are_relative_to_the_file(check, write, tmp_path):
    write("site/pool", "#!/bin/sh\n")
    write("site/s.toml", 'pool = ["./pool", "a b"]\n[[route]]\npath = "/a"\nfastcgi = "unix:s"')
    routes = f"/a -> fastcgi unix:{tmp_path}/site/s, / -> pool ./pool 'a b'\n"
    assert check("-c", "site/s.toml").stderr.endswith(routes)


def test_flags_beat_the_file(serve, write):
    file = write("site.toml", SITE)
    site = serve("-c", file, "--workers", 1, "--max-body", "2k", "hello:make('flag')")
    assert (len(site.urls), len(site.workers())) == (1, 1)
    assert site.post("/", b"x" * 2048).text == "flag"
    assert site.get("/caf%C3%A9?WORD").text == "thé"


def test_a_later_file_beats_an_earlier_one(serve, write):
    site = serve("-c", write("site.toml", SITE), "-c", write("local.toml", "workers = 1"))
    assert (len(site.workers()), site.get().text) == (1, "hello")


def test_a_route_beats_the_defaults_from_flags_and_from_the_top(serve, write):
    file = write(
        "site.toml",
        """
        env = { A = "top", B = "top", C = "top" }
        processes = 2  # It does not apply to the app.
        [[route]]
        cgi = "show.cgi"
        env = { C = 3 }
        max_body = 1
        [[route]]
        path = "/app"
        app = "hello"
        """,
    )
    site = serve("-c", file, "-e", "B=flag", "-e", "C=flag", "--max-body", 2)
    assert [site.get(f"/?{name}").text for name in "ABC"] == ["top", "flag", "3"]
    assert site.get("/app?C").text == "flag"
    assert [site.post(path, b"ab").status for path in ("/", "/app")] == [413, 200]
    assert site.post("/app", b"abc").status == 413


def test_a_flag_can_turn_a_switch_off(serve, write):
    file = write("site.toml", 'app = "hello"\nstream_body = true\nio_timeout = "100ms"')
    for flags, status in (([], 200), (["--no-stream-body"], 408)):
        assert serve("-c", file, *flags).post("/", b"", {"Content-Length": 1}).status == status


@pytest.mark.parametrize("spelling", ["660", "0o660", '"0660"'])
def test_a_mode_is_octal_however_it_is_written(serve, write, tmp_path, spelling):
    serve("-c", write("site.toml", f'app = "hello"\nsocket_mode = {spelling}'), bind="unix:s")
    assert stat.S_IMODE((tmp_path / "s").stat().st_mode) == 0o660


def test_an_ambiguous_mode_is_refused(write):
    result = run_foregate("-c", write("site.toml", 'app = "hello"\nsocket_mode = 440'))
    assert result.returncode == 2
    assert "socket_mode: 440 could be decimal or octal" in result.stderr


ROUTE = '[[route]]\nhost = "shop"\npath = "/a"\n'
APP = f'{ROUTE}app = "hello"\n'
MISTAKES = {
    "max-body = 1": "max-body: there is no such setting; the nearest is max_body",
    "[[routes]]": "routes: there is no such setting; the nearest is route",
    "route = 1": "route: write each one as a [[route]] table",
    'stream_body = "yes"': "stream_body: 'yes' is not true or false",
    "bind = []": "bind: the list of addresses is empty",
    "env = { VERSION = 1.10 }": "env: 1.1 is not text; put it in quotes",
    "\nworkers = two": "it is not TOML: Invalid value (at line 2, column 11)",
    ROUTE: "route shop/a: it needs exactly one of app, cgi, pool, fastcgi",
    f'{APP}cgi = "."': "and has app and cgi",
    f"{APP}timout = 1": "route shop/a: timout: there is no such setting; the nearest is timeout",
    f'{APP}max_body = "big"': "route shop/a: max_body: 'big' is not a size",
    f"{APP}workers = 2": "route shop/a: workers: it is a setting of the whole server",
    f"{APP}processes = 2": "route shop/a: processes: it does not apply to app",
    f"{APP}[[route.route]]": "route shop/a: route: routes go only in [[route]] tables",
    f'{APP}env.SCRIPT_NAME = "/b"': "route shop/a: env: SCRIPT_NAME is /b",
    f'{APP}env.A = "1"\n[[route]]\napp = "hello"\nenv.A = "2"': "another app has a different A",
    f"{ROUTE}pool = []": "route shop/a: pool: the command is empty",
}


@pytest.mark.parametrize("content", MISTAKES, ids=MISTAKES.values())
def test_a_mistake_names_the_file_the_route_and_the_key(mistake, write, content):
    write("site.toml", content.encode())
    message = mistake("-c", "site.toml")
    assert message.startswith("site.toml: ")
    assert MISTAKES[content] in message


def test_a_file_in_another_encoding_is_named_as_such(mistake, write):
    write("site.toml", SITE.encode("utf-16"))
    assert mistake("-c", "site.toml") == "site.toml: it is not UTF-8; save it in that encoding"
