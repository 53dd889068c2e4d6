"""The command line and the environment."""

import re
import subprocess
import sys

import pytest

from harness.gateway import FOREGATE, run_foregate


def test_version_names_the_release_and_its_features():
    result = run_foregate("--version")
    assert result.returncode == 0
    assert re.fullmatch(r"foregate \d+\.\d+\.\d+ \(.*fastcgi.*\)\n", result.stdout)


def test_help_has_flags_defaults_and_examples():
    result = run_foregate("--help")
    assert (result.returncode, result.stderr) == (0, "")
    text = " ".join(result.stdout.split())
    assert "--cgi [PREFIX=]PATH" in text
    assert "foregate shop.wsgi:application" in text
    for flag, default in {
        "bind": "127.0.0.1:8000;",
        "timeout": "60 s",
        "queue-timeout": "30 s",
        "max-body": "1 GiB",
        "threads": "16",
        "keep-alive": "75 s",
        "head-timeout": "10 s",
        "io-timeout": "60 s",
        "graceful-timeout": "30 s",
    }.items():
        assert re.search(rf" --{flag} [A-Z].*?\(default: (.*?)\)", text)[1].startswith(default)


def test_python_m_is_the_same_command(serve):
    assert serve("hello", command=(sys.executable, "-m", "foregate")).get().text == "hello"


def test_the_start_up_line_has_the_url_and_the_routes(serve, tmp_path):
    site = serve("--workers", 2, "hello", "--threads", 3, "--cgi", "/show=show.cgi")
    assert re.fullmatch(r"http://127\.0\.0\.1:[1-9]\d*", site.url)
    (line,) = site.log.splitlines()
    assert line.endswith(
        f"listening on {site.url} with 2 workers: "
        f"/show -> cgi {tmp_path}/show.cgi, / -> app hello (up to 3 threads)"
    )


def test_route_flags_repeat_and_combine(serve):
    site = serve("--app", "/a=hello:make('a')", "hello", "--app", "/b=hello:make(text='b')")
    assert [site.get(path).text for path in ("/a", "/b", "/c")] == ["a", "b", "hello"]


def test_an_equals_sign_in_a_target_ends_no_prefix(check, tmp_path):
    app = f"{tmp_path}/hello.py:make(text='x')"
    assert f": / -> app {app} " in check(app).stderr
    assert ": / -> pool /bin/true --mode=fast\n" in check("--pool", "/bin/true --mode=fast").stderr


def test_a_prefix_may_hold_a_space(serve):
    assert serve("--cgi", "/my site=show.cgi").get("/my%20site?SCRIPT_NAME").text == "/my site"


def test_addresses_with_one_prefix_are_one_route(check, tmp_path):
    result = check("--fastcgi", "/a=unix:x", "--fastcgi", "unix:y", "--fastcgi", "/a=unix:z")
    assert f"/a -> fastcgi unix:{tmp_path}/x unix:{tmp_path}/z, / -> " in result.stderr


def test_maps_take_pairs(serve):
    site = serve("hello", "-e", "A=b=c", "--env", "EMPTY=", "-e", "B=1", "-e", "B=2")
    assert [site.get(f"/?{name}").text for name in ("A", "EMPTY", "B")] == ["b=c", "", "2"]


def test_script_name_mounts_an_app_without_entering_its_environment(serve):
    site = serve("hello", "-e", "SCRIPT_NAME=/shop")
    assert (site.get("/shop?SCRIPT_NAME").text, site.get("/").status) == ("unset", 404)


def test_chdir_is_where_apps_are_found(serve, write):
    write("site/inner.py", "import hello, os; application = hello.make(os.getcwd())")
    assert serve("inner", "--chdir", "site").get().text.endswith("/site")


def test_port_and_web_concurrency_are_defaults(serve):
    site = serve("hello", bind=None, env={"PORT": "0", "WEB_CONCURRENCY": "2"})
    assert site.url.startswith("http://0.0.0.0:")
    assert len(site.workers()) == 2


def test_settings_beat_port_and_web_concurrency(serve):
    site = serve("hello", "--workers", 1, env={"PORT": "no", "WEB_CONCURRENCY": "no"})
    assert site.url.startswith("http://127.0.0.1:")
    assert len(site.workers()) == 1


def test_empty_variables_count_as_unset(check):
    assert check("hello", env={"PORT": "", "WEB_CONCURRENCY": ""}).returncode == 0


@pytest.mark.parametrize("name", ["PORT", "WEB_CONCURRENCY"])
def test_a_wrong_variable_is_named(mistake, name):
    assert mistake("hello", env={name: "many"}).startswith(f'{name}: "many" is not a ')


def test_check_imports_the_apps_but_binds_and_starts_nothing(serve, check, write, tmp_path):
    write("noisy.py", "print('imported'); application = print")
    write("pool", "#!/bin/sh\ntouch started\n")
    taken = serve("hello").url.removeprefix("http://")
    result = check("noisy", "--pool", "/pool=./pool", "--bind", taken)
    assert (result.returncode, result.stdout) == (0, "imported\n")
    assert "the settings are good: /pool -> pool ./pool, / -> app noisy" in result.stderr
    assert not (tmp_path / "started").exists()


def test_log_level_hides_what_is_below_it(check):
    result = check("hello", "--log-level", "warning")
    assert (result.returncode, result.stderr) == (0, "")


def test_a_deleted_working_folder_is_named_as_the_cause(tmp_path):
    script = 'mkdir gone && cd gone && rmdir ../gone && exec "$0" hello --check'
    result = subprocess.run(["sh", "-c", script, FOREGATE], cwd=tmp_path, capture_output=True)
    assert result.returncode == 3
    assert result.stderr.startswith(b"foregate: the current folder is gone")


MISTAKES = {
    "": "there is nothing to serve",
    "hello --wrokers 2": "--wrokers: there is no such flag; the nearest is --workers",
    "hello --max_body=1": "--max_body: there is no such flag; the nearest is --max-body",
    "hello --time 1": "--time: there is no such flag; the nearest is --timeout",
    "hello --workers": "--workers: expected one argument",
    "hello --workers 0": "workers: '0' is not a whole number from 1",
    "hello --timeout soon": "timeout: 'soon' is not a duration",
    "hello --max-spool 0": "max_spool: it must be more than 0",
    "hello -e A": "env: 'A' is not K=V",
    "hello -b 8000": 'bind: "8000" is not an address; write HOST:PORT',
    "hello -b :65536": 'bind: ":65536" is not an address',
    "hello -b fd://99": "bind: fd://99 is not a listening socket",
    "hello --socket-mode 999": 'socket_mode: "999" is not an octal mode',
    "hello --forwarded-allow-ips ::/129": 'forwarded_allow_ips: "::/129" is not an address',
    "hello --log-level loud": 'log_level: "loud" is not one of debug',
    "hello --user no-such-user": 'user: there is no user "no-such-user"',
    "hello --group no-such-group": 'group: there is no group "no-such-group"',
    "hello --chdir hello.py": "hello.py is not a folder",
    "hello --spool-dir absent": "absent is not a folder",
    "hello --host a:80": 'host: "a:80" is not a bare host name',
    "hello --path shop": 'path: "shop" must start with a slash',
    "--app /a=": "route /a: app: the name is empty",
    "--app /a=hello --cgi /a/=.": "two routes serve /a",
    "--cgi /a=absent": "absent is neither a program nor a folder",
    "--pool /a=no-such-program": 'route /a: pool: no program "no-such-program" is on PATH',
    "--fastcgi 9000": 'route /: fastcgi: "9000" is not an address',
    "-c absent.toml": "absent.toml: No such file or directory",
}


@pytest.mark.parametrize("arguments", MISTAKES)
def test_a_mistake_exits_2_and_is_named(mistake, arguments):
    assert MISTAKES[arguments] in mistake(*arguments.split())
