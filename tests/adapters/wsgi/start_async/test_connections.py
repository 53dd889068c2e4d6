"""What follows an async response on its connection."""

import pytest


def complete(context):
    context.write(b"done")
    context.complete()


each_ending = pytest.mark.parametrize(
    "end", [complete, lambda context: context.dispatch("/done")], ids=["complete", "dispatch"]
)


@each_ending
def test_the_connection_is_kept(site, end):
    client = site.connect()
    for _ in range(3):
        client.send_request("GET", "/")
        end(site.next_visit().context)
        assert client.read_response().body == b"done"


@each_ending
@pytest.mark.parametrize("stream_body", [False, True])
def test_pipelined_requests_wait_their_turn(make_site, end, stream_body):
    site = make_site(stream_body=stream_body)
    client = site.connect()
    client.send_request("POST", "/first", b"nobody reads this")
    client.send_request("GET", "/second")
    client.send_request("GET", "/done")
    for path in ("/first", "/second"):
        visit = site.next_visit()
        site.settle()
        assert (visit.environ["PATH_INFO"], site.records[-1] is visit.heard) == (path, True)
        end(visit.context)
    assert [client.read_response().body for _ in range(3)] == [b"done"] * 3


def test_the_connection_is_kept_after_a_timeout(make_site):
    client = make_site(timeout=0.01).connect()
    assert [client.request("GET", path).status for path in ("/", "/done")] == [500, 201]


def test_a_disconnect_is_heard_behind_a_pipelined_request(site):
    visit = site.park()
    visit.client.send_request("GET", "/done")
    site.settle()
    visit.client.close()
    assert visit.wait_for_end() == ["error", "complete"]


def test_an_http_1_0_stream_ends_with_a_close(site):
    client = site.connect()
    client.send("GET / HTTP/1.0\r\n\r\n")
    context = site.next_visit().context
    context.write(b"one ")
    response = client.read_head()
    complete(context)
    assert (response.headers["Transfer-Encoding"], response.read()) == (None, b"one done")


def test_an_unread_body_that_has_arrived_keeps_the_connection_of_a_stream(make_site):
    site = make_site(stream_body=True)
    client = site.connect()
    client.send("POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 6\r\n\r\nunread")
    visit = site.next_visit()
    visit.context.write(b"begun")
    response = client.read_head()
    assert response.getheader("Connection") is None
    visit.context.complete()
    assert response.read() == b"begun"
    assert client.request("GET", "/done").body == b"done"
