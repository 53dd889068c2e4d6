import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
from selenium.webdriver.common.by import By

from harness.browser import open_browser
from harness.gateway import CHECKOUT
from harness.waiting import LIMIT, wait_for

EXAMPLES = CHECKOUT / "examples"


@pytest.mark.parametrize(
    ("arguments", "path", "greeting"),
    [
        (["--cgi", "/cgi-bin=examples/cgi/cgi-bin"], "/cgi-bin/hello.sh", "Hello from CGI"),
        (["--pool", "examples/fastcgi/counter.pl"], "/", "Hello from FastCGI, request 1 "),
        (["--chdir", "examples/wsgi", "hello"], "/", "Hello from WSGI"),
    ],
)
def test_each_backend_alone(serve, arguments, path, greeting):
    assert serve(*arguments, cwd=CHECKOUT).get(path).text.startswith(greeting)


def test_the_site_serves_all_three_from_another_folder(serve):
    site = serve("-c", EXAMPLES / "site.toml")
    assert site.get("/cgi-bin/hello.sh?a=1").text.endswith("GET /cgi-bin/hello.sh?a=1\n")
    assert site.get("/counter").text.startswith("Hello from FastCGI")
    assert site.get("/").text == "Hello from WSGI\n"


def test_embedding(tmp_path):
    output = subprocess.check_output([sys.executable, EXAMPLES / "wsgi/embed.py"], cwd=tmp_path)
    assert output.startswith(b"Hello from WSGI\nHello from CGI")


def post_form(server, target, **fields):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    return server.post(target, urlencode(fields).encode(), headers)


@pytest.fixture
def chat(serve):
    return serve("--chdir", "examples/chat", "chat:app", "--threads", 2, cwd=CHECKOUT)


def join(client):
    """Returns the events that come to it, as (name, data)."""
    client.send_request("GET", "/events")
    response = client.read_head()
    assert response.headers.get_content_type() == "text/event-stream"

    def read_event():
        name, data, end = (response.readline().decode() for _ in range(3))
        assert end == "\n"
        return name.removeprefix("event: ").strip(), json.loads(data.removeprefix("data: "))

    return iter(read_event, None)


def test_two_chat_pages_talk_and_markup_stays_text(chat):
    def wait_for_text(selector, text):
        wait_for(lambda: browser.find_element(By.CSS_SELECTOR, selector).text == text, repr(text))

    markup = "<img src=data:, onerror=document.title=1> & <b>café</b>"
    with open_browser() as browser:
        browser.get(chat.url)
        first = browser.current_window_handle
        browser.switch_to.new_window("tab")
        browser.get(chat.url)
        wait_for_text("#status", "2 online")
        browser.find_element(By.NAME, "name").send_keys("<i>Ada")
        browser.find_element(By.NAME, "text").send_keys(markup + "\n")
        wait_for_text("#messages", f"<i>Ada: {markup}")
        browser.close()
        browser.switch_to.window(first)
        wait_for_text("#messages", f"<i>Ada: {markup}")
        wait_for_text("#status", "1 online")
        assert browser.title == "Chat"


def test_line_breaks_in_a_chat_message_forge_no_event(chat):
    message = {"name": "a\r\rdata: 1", "text": "b\n\nevent: members\ndata: 99\n\n"}
    with chat.connect() as client:
        events = join(client)
        assert post_form(chat, "/messages", **message).status == 204
        assert [next(events), next(events)] == [("members", 1), ("message", message)]


def test_the_chat_drops_a_member_that_has_gone(chat):
    with chat.connect() as staying, chat.connect() as leaving:
        events = join(staying)
        join(leaving)
        leaving.reset()
        assert [next(events) for _ in range(3)] == [("members", count) for count in (1, 2, 1)]


def test_the_chat_drops_a_member_that_has_stopped_reading(chat):
    def is_dropped():
        for _ in range(50):
            post_form(chat, "/messages", name="Ada", text="\1" * 1300)
            if next(events) == ("members", 1):
                return True
        return False

    with chat.connect() as reading, chat.connect() as stalled:
        events = join(reading)
        join(stalled)
        assert [next(events), next(events)] == [("members", 1), ("members", 2)]
        wait_for(is_dropped, "the stalled member to be dropped")


@pytest.fixture
def start_long_poll(serve):
    return lambda *flags: serve("--chdir", "examples/long_poll", "long_poll", *flags, cwd=CHECKOUT)


def test_a_message_wakes_every_long_poll(start_long_poll):
    server = start_long_poll("--threads", 1, "-e", "POLL_SECONDS=0")
    with server.connect() as one, server.connect() as other, server.connect() as gone:
        for client in (one, other, gone):
            client.send_request("GET", "/poll?after=0")
        assert server.get("/poll?after=1").status == 400
        gone.reset()
        assert post_form(server, "/publish", text="hello").status == 204
        for client in (one, other):
            assert json.loads(client.read_response().body) == {"messages": ["hello"], "next": 1}


def test_a_long_poll_gets_204_at_its_timeout(start_long_poll):
    response = start_long_poll("-e", "POLL_SECONDS=0.05").get("/poll")
    assert (response.status, response.body) == (204, b"")


def test_no_message_is_lost_between_long_polls(start_long_poll):
    server = start_long_poll("-e", "POLL_SECONDS=0.002")
    sent = [f"message {index}" for index in range(100)]

    def follow():
        received, after = [], 0
        while len(received) < len(sent):
            response = server.get(f"/poll?after={after}")
            if response.status != 204:
                news = json.loads(response.body)
                received, after = received + news["messages"], news["next"]
        return received

    with ThreadPoolExecutor() as pool:
        followers = [pool.submit(follow) for _ in range(3)]
        for text in sent:
            post_form(server, "/publish", text=text)
        assert [each.result(LIMIT) for each in followers] == [sent] * 3
    assert "Traceback" not in server.log
