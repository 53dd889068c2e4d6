"""Workers that already run: php-fpm."""

import json

import pytest

from harness.waiting import wait_for

each_transport = pytest.mark.parametrize("tcp", [False, True], ids=["unix", "tcp"])
with_and_without_reuse = pytest.mark.parametrize(
    "reuse", [[], ["--connections", 2]], ids=["unknown", "connections"]
)


@pytest.fixture
def front(serve, write, page):
    """Starts a gateway in front of some servers."""

    def start(servers, *flags):
        addresses = json.dumps([server.address for server in servers])
        return serve("-c", write("site.toml", f"[[route]]\nfastcgi = {addresses}\n"), *page, *flags)

    return start


def names_serving(gateway, count):
    return [gateway.post("/", b"x").headers["X-Name"] for _ in range(count)]


@each_transport
@with_and_without_reuse
def test_no_post_fails_or_runs_twice_as_workers_are_recycled(fpm, front, post_many, tcp, reuse):
    gateway = front([fpm(tcp=tcp, max_requests=20)], *reuse)
    assert len(post_many(gateway, 200)) >= 10


def test_variables_that_overflow_a_record_arrive_whole(fpm, front):
    headers = {f"X-{number}": str(number) * 12_000 for number in range(5)}
    gateway = front([fpm()], "-e", f"PADDING={'p' * 30_000}")
    seen = json.loads(gateway.get("/variables?a=%41", headers).text)
    assert {name: seen["HTTP_" + name.replace("-", "_")] for name in headers} == headers
    assert (seen["PADDING"], seen["REQUEST_URI"]) == ("p" * 30_000, "/variables?a=%41")


def test_a_missing_script_is_phps_404_and_its_complaint_is_logged(fpm, serve):
    gateway = serve("--fastcgi", fpm().address, "-e", "SCRIPT_FILENAME=/gone.php")
    assert gateway.get("/").status == 404
    gateway.wait_for_log("Primary script unknown")


def test_an_address_may_be_a_name(fpm, serve, page):
    gateway = serve("--fastcgi", f"localhost:{fpm(tcp=True).port}", *page)
    assert gateway.post("/", b"hello").text == "hello"


def test_connections_limits_requests_over_all_workers(fpm, front, holding, runs, layout):
    gateway = front([fpm(children=4)], "--connections", 2, "--queue-timeout", 0.3, *layout)
    with holding(gateway), holding(gateway):
        assert [gateway.get("/refused").status for _ in range(2)] == [503, 503]
    assert runs() == ["/hold", "/hold"]


def test_connections_may_overstate_the_workers(fpm, front, post_many):
    assert len(post_many(front([fpm(children=1)], "--connections", 4), 60)) == 1


def test_routes_that_share_an_address_do_not_starve_each_other(fpm, serve, page):
    address = fpm(children=1).address
    routes = "--fastcgi", f"/a={address}", "--fastcgi", f"/b={address}"
    gateway = serve(*routes, "--connections", 1, *page)
    assert [gateway.get(path).status for path in ["/a/", "/b/"] * 3] == [200] * 6


@each_transport
@with_and_without_reuse
def test_no_request_waits_behind_fastcgi_finish_request(fpm, front, layout, tcp, reuse):
    gateway = front([fpm(tcp=tcp)], *reuse, *layout)
    assert gateway.get("/").status == 200
    busy = gateway.get("/linger").headers["X-Pid"]
    assert busy not in {gateway.post("/", b"x").headers["X-Pid"] for _ in range(10)}


def test_an_address_stays_busy_after_fastcgi_finish_request(fpm, front, write, layout):
    servers = [fpm(children=1, label=label) for label in "ab"]
    gateway = front(servers, "--connections", 1, *layout)
    busy = gateway.get("/linger").headers["X-Name"]
    assert busy not in names_serving(gateway, 6)
    write("go", "")
    wait_for(lambda: busy in names_serving(gateway, 2), "the address to be used again")


def test_a_lingering_worker_counts_against_connections(fpm, front, write, runs):
    gateway = front([fpm(children=1)], "--connections", 1, "--queue-timeout", 0.5)
    assert gateway.post("/linger", b"early").text == "early"
    assert gateway.get("/refused").status == 503
    write("go", "")
    wait_for(lambda: gateway.get("/after").status == 200, "the worker to come free")
    assert runs() == ["/linger", "/after"]


def test_idle_addresses_take_turns(fpm, front):
    gateway = front([fpm(label="a"), fpm(label="b", tcp=True)])
    assert names_serving(gateway, 6) == ["a", "b"] * 3


def test_the_least_busy_address_is_chosen(fpm, front, holding):
    gateway = front([fpm(label="a"), fpm(label="b")])
    with holding(gateway):
        assert names_serving(gateway, 4) == ["b"] * 4


@each_transport
@with_and_without_reuse
def test_a_dead_address_is_skipped_and_retried(fpm, front, tcp, reuse):
    first, second = fpm(label="a", tcp=tcp), fpm(label="b", tcp=tcp)
    gateway = front([first, second], *reuse)
    assert set(names_serving(gateway, 4)) == {"a", "b"}
    first.stop()
    assert names_serving(gateway, 6) == ["b"] * 6
    gateway.wait_for_log(f"{first.address}: cannot connect: .*start its workers")
    first.start()
    wait_for(lambda: "a" in names_serving(gateway, 2), "the address to be tried again")


@each_transport
@with_and_without_reuse
def test_with_no_address_left_it_is_502_until_the_restart(fpm, front, tcp, reuse):
    server = fpm(tcp=tcp)
    gateway = front([server], *reuse)
    assert gateway.get("/").status == 200
    server.stop()
    assert [gateway.get("/").status for _ in range(3)] == [502] * 3
    server.start()
    wait_for(lambda: gateway.get("/").status == 200, "the restart to be noticed")


def test_a_restart_between_requests_fails_none(fpm, front):
    server = fpm()
    gateway = front([server], "--connections", 2)
    assert gateway.get("/").status == 200
    server.stop()
    server.start()
    assert gateway.post("/", b"next").text == "next"
