"""`php_ini`, `env`, `upstream` and `remote_root`."""

import pytest

from adapters.fastcgi.php_fpm import PhpFpm
from adapters.open_folder import fill
from adapters.php.scripts import REPORT
from harness.gateway import run_foregate

# Each name has what we give, and what PHP should make of it.
INI = {
    "memory_limit": ("77M", "77M"),
    "allow_url_fopen": ("Off", ""),
    "error_reporting": ("E_ERROR | E_PARSE", "5"),
    "date.timezone": ("Europe/Oslo", "Europe/Oslo"),
    "session.save_path": ("2;/var/tmp", "2;/var/tmp"),
    "docref_root": ("tcp://cache:6379?auth=a&b=(c)!", "tcp://cache:6379?auth=a&b=(c)!"),
    "user_agent": ('say "no" \\', 'say "no" \\'),
    "docref_ext": ('"quoted; already"', "quoted; already"),
    "from": ("", ""),
}
INI_FLAGS = [word for name, (given, _) in INI.items() for word in ("--php-ini", f"{name}={given}")]
INI_VALUES = {name: value for name, (_, value) in INI.items()}


@pytest.fixture
def upstream(tmp_path_factory):
    server = PhpFpm(tmp_path_factory.mktemp("fpm"))
    try:
        server.start()
        yield "--upstream", server.address
    finally:
        server.close()


# The test's own php-fpm loads no extension.
PLAIN = {"index.php": REPORT.replace("posix_geteuid()", "0")}


def test_php_ini_values_arrive_whole(php, report):
    gateway = php({}, *INI_FLAGS)
    assert {name: report(gateway, f"/?ini={name}")["ini"] for name in INI} == INI_VALUES


def test_php_ini_values_arrive_whole_at_running_workers(serve, site, upstream, report):
    gateway = serve("--php", site(PLAIN), *upstream, *INI_FLAGS)
    assert {name: report(gateway, f"/?ini={name}")["ini"] for name in INI} == INI_VALUES


def test_toml_may_give_php_ini_numbers_and_dotted_names(serve, site, write, report):
    settings = f"""
        [[route]]
        php = "{site()}"
        php_ini = {{ precision = 7, short_open_tag = "On", "date.timezone" = "Asia/Tokyo" }}
    """
    gateway = serve("-c", write("site.toml", settings))
    names = "precision", "short_open_tag", "date.timezone"
    assert [report(gateway, f"/?ini={name}")["ini"] for name in names] == ["7", "1", "Asia/Tokyo"]


def test_a_user_ini_applies_and_is_not_sent(php, report):
    gateway = php({".user.ini": "precision = 9\n"})
    assert report(gateway)["ini"] == "9"
    assert gateway.get("/.user.ini").status == 404


def test_a_php_ini_in_the_current_folder_is_not_read(php, write, report):
    write("php.ini", "precision = 3\n")
    assert report(php())["ini"] != "3"


def test_env_is_both_the_environment_and_a_request_variable(php, report):
    seen = report(php({}, "-e", "STAGE=a b=c"), "/?env=STAGE")
    assert (seen["environment"], seen["STAGE"]) == ("a b=c", "a b=c")


def test_our_own_environment_is_not_inherited(serve, site, report):
    seen = report(serve("--php", site(), env={"SECRET": "x"}), "/?env=SECRET")
    assert seen["environment"] is False


def test_upstream_needs_no_php_here(serve, site, upstream, report, tmp_path):
    files = PLAIN | {"a.txt": "text"}
    gateway = serve("--php", site(files), *upstream, "-e", "A=b", env={"PATH": str(tmp_path)})
    seen = report(gateway, "/some/page")
    assert (seen["SERVER_LABEL"], seen["SCRIPT_NAME"], seen["A"]) == ("fpm", "/index.php", "b")
    assert gateway.get("/a.txt").text == "text"


@pytest.mark.parametrize("slash", ["", "/"])
def test_remote_root_is_where_the_workers_look(serve, site, upstream, report, tmp_path, slash):
    remote = fill(tmp_path / "remote", {"a/b.php": PLAIN["index.php"]})
    flags = *upstream, "--remote-root", f"{remote}{slash}"
    seen = report(serve("--php", site({"a/b.php": ""}), *flags), "/a/b.php/more")
    assert (seen["file"], seen["DOCUMENT_ROOT"]) == (f"{remote}/a/b.php", str(remote))
    assert seen["PATH_INFO"] == "/more"


def test_files_are_sent_while_the_upstream_is_down(serve, site, tmp_path):
    gateway = serve("--php", site({"a.txt": "text"}), "--upstream", f"unix:{tmp_path}/gone")
    assert [gateway.get(path).status for path in ("/", "/a.txt")] == [502, 200]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--remote-root", "/srv"], "remote_root"),
        (["--connections", 2], "connections"),
        (["--upstream", "no port"], "upstream"),
        (["--php-ini", "a=1\nb=2"], "php_ini"),
        (["--front-controller", "gone.php"], "there is no file gone.php"),
    ],
)
def test_a_mistake_exits_2_and_is_named(site, flags, message):
    result = run_foregate("--php", site(), *flags, "--check")
    assert result.returncode == 2
    assert message in result.stderr
