"""The php-fpm or php-cgi that a `php` route starts."""

import json
import os
import pwd
import signal
from urllib.request import urlopen

import pytest

import foregate
from adapters.open_folder import fill, open_folder
from adapters.php.scripts import HOLD, REPORT
from harness.gateway import run_foregate
from harness.processes import children_of, is_running, status_of
from harness.waiting import LIMIT, wait_for

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user")


def php_processes(parent, count):
    """Waits for that many among its descendants. A manager comes before its workers."""

    def below(pid):
        return [each for child in children_of(pid) for each in (child, *below(child))]

    def find():
        found = [pid for pid in below(parent) if status_of(pid).get("Name", "").startswith("php")]
        return len(found) == count and found

    return wait_for(find, f"{count} PHP processes")


def refuses_connections(gateway):
    try:
        gateway.connect().close()
    except ConnectionError:
        return True
    return False


def wait_for_end(pids):
    wait_for(lambda: not any(map(is_running, pids)), "PHP to end")


def test_php_fpm_starts_with_no_settings_and_no_complaint(serve, site, report):
    gateway = serve("--php", site())
    assert report(gateway)["sapi"] == "fpm-fcgi"
    assert gateway.stop() == 0
    assert len(gateway.log.splitlines()) <= 2
    assert "WARNING" not in gateway.log


def test_php_fpm_is_found_when_sbin_is_not_on_the_path(serve, site, report):
    assert report(serve("--php", site(), env={"PATH": "/usr/bin"}))["sapi"] == "fpm-fcgi"


def test_php_cgi_serves_where_there_is_no_php_fpm(serve, site, report, only_php_cgi):
    assert report(serve("--php", site(), env=only_php_cgi))["sapi"] == "cgi-fcgi"


def test_with_neither_the_message_names_the_package(site, tmp_path):
    result = run_foregate("--php", site(), env={"PATH": str(tmp_path)})
    assert result.returncode == 2
    assert "install the package php-fpm" in result.stderr


@as_root
def test_php_runs_as_user_though_it_cannot_enter_our_folder(
    serve, report, sapi, only_php_cgi, tmp_path
):
    tmp_path.chmod(0o700)
    with open_folder() as folder:
        program = (tmp_path / "programs/php-cgi").resolve()
        fill(folder, {"site/index.php": REPORT, "programs/php-cgi": program})
        env = {"PATH": str(folder / "programs")} if sapi == "cgi-fcgi" else None
        flags = "--user", "nobody", "--spool-dir", "/var/tmp"
        seen = report(serve("--php", folder / "site", *flags, env=env))
    assert (seen["sapi"], seen["uid"]) == (sapi, pwd.getpwnam("nobody").pw_uid)


@as_root
def test_root_must_name_a_user_to_run_php_for_the_network(site):
    result = run_foregate("--php", site(), "--bind", "0.0.0.0:0", "--check")
    assert result.returncode == 2
    assert "user" in result.stderr


def test_php_fpm_starts_and_ends_with_a_server_in_this_process(site):
    route = foregate.Route("/", php=str(site()), processes=2)
    with foregate.Server([route], bind="127.0.0.1:0") as server:
        with urlopen(server.url, timeout=LIMIT) as response:
            worker = json.load(response)["pid"]
        manager = int(status_of(worker)["PPid"])
        assert status_of(manager)["PPid"] == str(os.getpid())
    wait_for_end([manager, worker])


def test_errors_and_stderr_reach_our_log_once(php):
    script = "<?php error_log('first word'); file_put_contents('php://stderr', \"last word\\n\");"
    gateway = php({"noisy.php": script})
    assert gateway.get("/noisy.php").status == 200
    gateway.wait_for_log("first word")
    gateway.wait_for_log("last word")
    assert gateway.log.count("first word") == 1


def test_a_fatal_error_is_500_and_logged_with_its_line(php):
    gateway = php({"bad.php": "<?php\nno_such_function();"}, "--php-ini", "display_errors=0")
    assert gateway.get("/bad.php").status == 500
    gateway.wait_for_log(r"no_such_function.*bad\.php:2")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_php_ends_with_us(php, sapi, number):
    gateway = php()
    assert gateway.get("/").status == 200
    processes = php_processes(gateway.process.pid, 3 if sapi == "fpm-fcgi" else 2)
    gateway.stop(number)
    wait_for_end(processes)


def test_a_running_script_finishes_through_a_drain(php, site):
    gateway = php({"hold.php": HOLD})
    folder = site()
    with gateway.connect() as client:
        client.send_request("POST", "/hold.php", b"")
        held = wait_for(lambda: list(folder.glob("held-*")), "the script to begin")
        gateway.process.terminate()
        wait_for(lambda: refuses_connections(gateway), "the drain to begin")
        (folder / "go").touch()
        assert client.read_response().text == "released"
    wait_for_end([int(held[0].name.removeprefix("held-"))])


def test_a_script_that_kills_its_worker_gets_502_and_the_next_is_served(php):
    gateway = php({"die.php": "<?php posix_kill(getmypid(), 9);"})
    assert gateway.post("/die.php", b"").status == 502
    gateway.wait_for_log("SIGKILL")
    assert [gateway.post("/", b"").status for _ in range(4)] == [200] * 4


def test_a_crash_of_php_fpm_fails_no_request_and_leaves_no_orphan(serve, site):
    folder = site({"hold.php": HOLD})
    gateway = serve("--php", folder, "--processes", 2)
    manager, *workers = php_processes(gateway.process.pid, 3)
    with gateway.connect() as client:
        client.send_request("POST", "/hold.php", b"")
        wait_for(lambda: list(folder.glob("held-*")), "the script to begin")
        os.kill(manager, signal.SIGKILL)
        gateway.wait_for_log("php-fpm.* was killed by SIGKILL")
        assert gateway.get("/").status == 200
        (folder / "go").touch()
        assert client.read_response().text == "released"
    wait_for_end(workers)
    assert gateway.post("/", b"").status == 200


def test_a_php_fpm_that_cannot_start_gives_502_and_its_reason(serve, site):
    flags = "--php-ini", "opcache.preload=/gone.php", "--php-ini", "opcache.preload_user=root"
    gateway = serve("--php", site({"a.txt": "text"}), *flags)
    assert [gateway.get(path).status for path in ("/", "/a.txt")] == [502, 200]
    gateway.wait_for_log("gone.php")


def test_processes_limits_the_scripts_that_run_at_once(php, site):
    gateway = php({"hold.php": HOLD}, "--queue-timeout", 0.2)
    folder = site()
    with gateway.connect() as first, gateway.connect() as second:
        for client in first, second:
            client.send_request("GET", "/hold.php")
        wait_for(lambda: len(list(folder.glob("held-*"))) == 2, "both scripts to begin")
        assert gateway.get("/").status == 503
        (folder / "go").touch()
        assert [first.read_response().text, second.read_response().text] == ["released"] * 2


def test_two_sites_have_workers_and_settings_of_their_own(serve, site, write, report):
    routes = "".join(
        f'[[route]]\npath = "/{n}"\nphp = "{site()}"\nphp_ini = {{ precision = "{n}" }}\n'
        for n in (5, 6)
    )
    gateway = serve("-c", write("site.toml", routes), "--processes", 1)
    assert [report(gateway, f"/{n}/")["ini"] for n in (5, 6, 5)] == ["5", "6", "5"]
