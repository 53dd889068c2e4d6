"""Which route a request takes, and the path that it sees."""

import pytest

PATHS = {
    "/mount/point": ("/mount/point", ""),
    "/mount/point/": ("/mount/point", "/"),
    "/mount/pointless": ("", "/mount/pointless"),
    "/Mount/point": ("", "/Mount/point"),
    "//mount///point/a//b": ("/mount/point", "/a//b"),
    "/%6dount%2Fpoint/a%20b+c": ("/mount/point", "/a b+c"),
    "/%256dount/point/%252e%252e": ("", "/%6dount/point/%2e%2e"),
    "/a/../mount/./point/b": ("/mount/point", "/b"),
    "/mount/point/%2e%2E/a": ("", "/mount/a"),
    "/mount/point//../a": ("", "/mount/a"),
    "/../../mount/point/a/..": ("/mount/point", "/"),
}


def test_routes_see_one_normalised_path(site):
    for target, expected in PATHS.items():
        report = site.report(target)
        assert (report["SCRIPT_NAME"], report["PATH_INFO"]) == expected, target
        assert report["REQUEST_URI"] == target


@pytest.fixture
def named_routes(serve, write):
    """Takes routes as {name: TOML lines}. Each answers with its name."""

    def serve_routes(**routes):
        write("name.cgi", '#!/bin/sh\nprintf "Content-Type: text/plain\\n\\n$NAME"\n')
        tables = (
            f'[[route]]\ncgi = "name.cgi"\nenv.NAME = "{name}"\n{lines}\n'
            for name, lines in routes.items()
        )
        return serve("-c", write("site.toml", "".join(tables)))

    return serve_routes


def test_the_longest_prefix_wins_whatever_the_order(named_routes):
    site = named_routes(a='path = "/a"', abc='path = "/a/b/c/"', ab='path = "/a/b"')
    names = [site.get(path).text for path in ("/a/bc", "/a/b/x", "/a/b/c", "/a?/b")]
    assert names == ["a", "ab", "abc", "a"]


def test_a_prefix_may_hold_spaces_and_other_scripts(named_routes):
    assert named_routes(it='path = "/mon café"').get("/mon%20caf%C3%A9/x").text == "it"


def test_a_path_with_no_route_gets_404_and_keeps_its_connection(named_routes):
    with named_routes(a='path = "/a"').connect() as connection:
        assert connection.request("GET", "/ab").status == 404
        assert connection.request("GET", "/a").text == "a"


def test_a_host_matches_whatever_its_case_port_or_final_dot(named_routes):
    site = named_routes(other="", shop='host = "Shop.example"', six='host = "[::1]"')
    for host, name in {
        "shop.example": "shop",
        "SHOP.example.:8080": "shop",
        "[::1]:80": "six",
        "www.shop.example": "other",
        "shop.example.org": "other",
    }.items():
        assert site.get("/", {"Host": host}).text == name, host
    assert site.get("http://shop.example/", {"Host": "other"}).text == "shop"


def test_a_longer_prefix_beats_a_host(named_routes):
    site = named_routes(shop='host = "shop"', assets='path = "/assets"')
    assert site.get("/assets/a", {"Host": "shop"}).text == "assets"
    assert site.get("/", {"Host": "blog"}).status == 404


def test_each_route_has_its_own_limits(named_routes):
    site = named_routes(small="max_body = 1", large='path = "/large"')
    assert [site.post(path, b"ab").status for path in ("/", "/large")] == [413, 200]


def test_an_internal_redirect_is_normalised_and_routed_again(start, write):
    script = write("jump", '#!/bin/sh\nprintf "Location: %s\\n\\n" "$QUERY_STRING"\n')
    site = start("--cgi", f"/jump={script}", mounts=["/app"])
    report = site.report("/jump?/x/..//%61pp/b")
    assert (report["SCRIPT_NAME"], report["PATH_INFO"]) == ("/app", "/b")
    assert site.get("/jump?/app/../secret").status == 404
