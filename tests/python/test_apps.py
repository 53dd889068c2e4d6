"""The targets that name an app, and the environment that it is given."""

import pytest

from harness.gateway import run_foregate

SHOP = """
    import os

    def make(text="made", *, times=1):
        def app(environ, start_response):
            start_response("200 OK", [])
            return [text.format_map(environ).encode() * times]
        return app

    class Site:
        app = staticmethod(make("nested"))

        def __init__(self, environ, start_response):
            start_response("200 OK", [])

        def __iter__(self):
            yield b"class"

    application, other = make("default"), make("other")
    where = make("{SCRIPT_NAME} {PATH_INFO}")
    colour = make(f"{os.environ.get('COLOUR')} {os.environ.get('SCRIPT_NAME')}")
    number = 5

    async def modern(scope, receive, send): ...
    def broken(): raise LookupError("no database")
    def forgetful(): ...
"""


@pytest.fixture(autouse=True)
def shop(write):
    write("shop.py", SHOP)


@pytest.mark.parametrize(
    ("target", "text"),
    [
        ("shop", "default"),
        ("shop:other", "other"),
        ("shop:Site.app", "nested"),
        ("shop:Site", "class"),
        ("shop:make()", "made"),
        ("shop:make('a:b=c', times=2)", "a:b=ca:b=c"),
        ("shop:make(**{'times': 2})", "mademade"),
        ("shop.py", "default"),
        ("sites/my-site.py:app", "beside"),
        ("sites.inner", "inner"),
    ],
)
def test_a_target_names_its_app(serve, write, target, text):
    write("sites/beside.py", "TEXT = 'beside'")
    write("sites/my-site.py", "import beside, shop; app = shop.make(beside.TEXT)")
    write("sites/inner.py", "import shop; application = shop.make('inner')")
    assert serve(target).get().text == text


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("absent", "there is no module absent"),
        ("absent.wsgi:app", "there is no module absent;"),
        ("absent.py:app", "there is no file"),
        ("shop:absent", "shop has no absent"),
        ("short", "short has no application; try short:app"),
        ("shop:number", "of type int, which cannot be called"),
        ("shop:forgetful()", "of type NoneType"),
        ("shop:make", "if it is a factory, add ()"),
        ("shop:modern", "it is an ASGI app"),
        ("shop:make(os.name)", "literal arguments"),
        ("shop:make(", "literal arguments"),
        ("shop:broken()", "LookupError: no database"),
        ("needy", "No module named 'absent'"),
        ("garbled", "SyntaxError"),
        ("quitter", "SystemExit: 0"),
        ("cancelled", "CancelledError"),
    ],
)
def test_an_app_that_cannot_be_loaded_exits_4_with_the_cause(write, tmp_path, target, cause):
    write("short.py", "app = print")
    write("needy.py", "import absent")
    write("garbled.py", "def (")
    write("quitter.py", "raise SystemExit(0)")
    write("cancelled.py", "class CancelledError(BaseException): ...\nraise CancelledError")
    result = run_foregate("--bind", "127.0.0.1:0", target, cwd=tmp_path)
    assert result.returncode == 4
    assert f"cannot load {target}: " in result.stderr
    assert cause in result.stderr


@pytest.mark.parametrize("flags", [["--check"], ["--workers=2"], ["--threads=1"]])
def test_the_apps_own_failure_comes_with_its_traceback(tmp_path, flags):
    result = run_foregate("--bind", "127.0.0.1:0", *flags, "shop:broken()", cwd=tmp_path)
    assert result.returncode == 4
    assert 'raise LookupError("no database")' in result.stderr


def test_files_of_the_same_name_are_modules_of_their_own(serve, write):
    for name in ("red", "blue"):
        write(f"{name}/templates/page.html", name)
        source = """
            import flask
            print("importing", __file__, flush=True)
            app = flask.Flask(__name__)
            app.get("/")(lambda: flask.render_template("page.html"))
        """
        write(f"{name}/app.py", source)
    server = serve("/a=red/app.py:app", "/b=blue/app.py:app", "/c=blue/app.py:app")
    assert [server.get(f"/{prefix}/").text for prefix in "abc"] == ["red", "blue", "blue"]
    assert server.log.count("importing") == 2


def test_a_settings_file_finds_modules_beside_itself(serve, write):
    assert serve("-c", write("site.toml", 'app = "shop"'), cwd="/").get().text == "default"


def test_env_is_in_os_environ_before_the_import_and_not_in_the_request(serve):
    server = serve("-e", "COLOUR=red", "shop:colour", "/request=shop:make('{COLOUR}')")
    assert server.get().text == "red None"
    assert server.get("/request").status == 500
    assert "KeyError: 'COLOUR'" in server.log


def test_script_name_mounts_its_own_route_only(serve, write):
    routes = """
        route = [
            { app = "shop:where", env = { SCRIPT_NAME = "/one" } },
            { app = "shop:where", env = { SCRIPT_NAME = "/two/" } },
            { app = "shop:colour" },
        ]
    """
    server = serve("-c", write("site.toml", routes))
    texts = [server.get(path).text for path in ("/one/a", "/two/b", "/three")]
    assert texts == ["/one /a", "/two /b", "None None"]


@pytest.mark.parametrize(
    ("env", "cause"),
    [("COLOUR = 'blue'", "another app has a different COLOUR"), ("SCRIPT_NAME = '/c'", "is /c")],
)
def test_an_env_that_conflicts_exits_2(write, env, cause):
    routes = f"""
        route = [
            {{ path = "/a", app = "shop", env = {{ COLOUR = "red" }} }},
            {{ path = "/b", app = "shop", env = {{ {env} }} }},
        ]
    """
    result = run_foregate("-c", write("site.toml", routes), "--check")
    assert result.returncode == 2
    assert "route /b: env: " in result.stderr
    assert cause in result.stderr
