"""A long poll in one file of Django. A client that waits holds no thread.

    foregate --chdir examples/long_poll long_poll
    curl 'localhost:8000/poll?after=0'    # {"messages": ["hello"], "next": 1}, or 204 in 25 s
    curl -d text=hello localhost:8000/publish

A client passes the last `next` as `after`, so it misses nothing between two polls. Keep to one
worker: the messages are in its memory.
"""

import contextlib
import os
import secrets
import threading

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpRequest, HttpResponse, JsonResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

import foregate

POLL_SECONDS = float(os.environ.get("POLL_SECONDS", "25"))

lock = threading.Lock()  # With it, no message comes between a poll's look and its wait.
messages: list[str] = []
waiting: dict[foregate.AsyncContext, str] = {}  # Each with the URL that it asked for.


@require_GET
@never_cache
def poll(request: HttpRequest) -> HttpResponseBase:
    try:
        after = int(request.GET.get("after", "0"))
    except ValueError:
        after = -1
    with lock:
        if not 0 <= after <= len(messages):
            return JsonResponse({"error": f"after must be 0 to {len(messages)}"}, status=400)
        if after < len(messages):
            return JsonResponse({"messages": messages[after:], "next": len(messages)})
        context = foregate.start_async(request.environ, timeout=POLL_SECONDS)
        waiting[context] = request.get_full_path()
    context.add_listener(on_timeout=give_up, on_complete=forget)
    return StreamingHttpResponse([])


@require_POST
def publish(request: HttpRequest) -> HttpResponse:
    if "text" not in request.POST:
        return JsonResponse({"error": "text is missing"}, status=400)
    with lock:
        messages.append(request.POST["text"])
        while waiting:
            context, url = waiting.popitem()
            with contextlib.suppress(BrokenPipeError):  # Its client has only just left.
                context.dispatch(url)  # poll() runs again, and now finds a message.
    return HttpResponse(status=204)


def give_up(context: foregate.AsyncContext) -> None:
    forget(context)
    with contextlib.suppress(BrokenPipeError):  # A message came first, or the client has left.
        context.start_response("204 No Content", [("Cache-Control", "no-store")])
        context.complete()


def forget(context: foregate.AsyncContext) -> None:
    with lock:
        waiting.pop(context, None)


urlpatterns = [path("poll", poll), path("publish", publish)]
settings.configure(
    ROOT_URLCONF=__name__,
    ALLOWED_HOSTS=["localhost", "127.0.0.1"],
    SECRET_KEY=secrets.token_urlsafe(),
)
application = get_wsgi_application()
