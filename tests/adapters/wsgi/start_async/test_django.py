"""Unmodified Django with its usual middleware. Its settings are global, so it has a process."""

import gzip
import json
from http.cookies import SimpleCookie

import pytest

from harness.waiting import wait_for

SITE = """
    import foregate
    from django.conf import settings
    from django.core.signals import request_finished
    from django.core.wsgi import get_wsgi_application
    from django.http import HttpResponse, JsonResponse, StreamingHttpResponse
    from django.middleware.csrf import get_token
    from django.urls import path

    settings.configure(
        SECRET_KEY="for tests",
        ALLOWED_HOSTS=["localhost"],
        ROOT_URLCONF=__name__,
        SESSION_ENGINE="django.contrib.sessions.backends.signed_cookies",
        MIDDLEWARE=[
            "django.middleware.security.SecurityMiddleware",
            "django.middleware.gzip.GZipMiddleware",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.http.ConditionalGetMiddleware",
            "django.middleware.common.CommonMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.middleware.clickjacking.XFrameOptionsMiddleware",
        ],
    )
    parked, events = [], []
    request_finished.connect(lambda **_: events.append("finished"), weak=False)

    def park(request, kind):
        request.session["name"] = request.POST.get("name", "nobody")
        events.clear()
        context = foregate.start_async(request.environ)
        context.set_write_listener(lambda context: parked.append((context, list(events))))
        response = StreamingHttpResponse([]) if kind == "streaming" else HttpResponse("x" * 500)
        response["ETag"] = '"always"'
        return response

    def wake(request):
        if not parked:
            return HttpResponse(status=404)
        context, events_before = parked.pop()
        if "to" in request.GET:
            context.dispatch(request.GET["to"])
        else:
            context.write(b"later")
            context.complete()
        return JsonResponse(events_before, safe=False)

    urlpatterns = [
        path("park/<kind>", park),
        path("wake", wake),
        path("token", lambda request: HttpResponse(get_token(request))),
        path("greet", lambda request: HttpResponse(request.POST["name"] * 200)),
        path("who", lambda request: HttpResponse(request.session["name"])),
    ]
    application = get_wsgi_application()
"""


@pytest.fixture
def server(serve, write):
    write("shop.py", SITE)
    return serve("shop", "--threads", 1)


def wake(server, query=""):
    """Returns the events between the parked view's start and its first listener."""
    return json.loads(wait_for(lambda: server.get(f"/wake?{query}").body))


def cookie_of(response, name):
    return f"{name}={SimpleCookie(response.headers['Set-Cookie'])[name].value}"


@pytest.mark.parametrize(
    ("kind", "start"), [("streaming", ""), ("plain", "x" * 500)], ids=["streaming", "plain"]
)
def test_middleware_runs_to_its_end_and_leaves_the_body_alone(server, kind, start):
    with server.connect() as client:
        headers = {"Accept-Encoding": "gzip", "If-None-Match": '"always"'}
        client.send_request("GET", f"/park/{kind}", headers=headers)
        assert "finished" in wake(server)
        response = client.read_response()
    assert (response.status, response.text) == (200, start + "later")
    assert (response.headers["Content-Encoding"], response.headers["ETag"]) == (None, None)
    assert response.headers["X-Frame-Options"] == "DENY"
    assert server.get("/who", {"Cookie": cookie_of(response, "sessionid")}).text == "nobody"


def test_a_dispatched_form_passes_the_csrf_check_twice_and_keeps_its_session(server):
    token = server.get("/token")
    headers = {
        "Cookie": cookie_of(token, "csrftoken"),
        "Content-Type": "application/x-www-form-urlencoded",
        "Accept-Encoding": "gzip",
    }
    with server.connect() as client:
        assert client.request("POST", "/park/streaming", b"name=Eve", headers).status == 403
        form = b"name=Ada&csrfmiddlewaretoken=" + token.body
        client.send_request("POST", "/park/streaming", form, headers)
        wake(server, "to=/greet")
        response = client.read_response()
    assert gzip.decompress(response.body) == b"Ada" * 200
    assert server.get("/who", {"Cookie": cookie_of(response, "sessionid")}).text == "Ada"
