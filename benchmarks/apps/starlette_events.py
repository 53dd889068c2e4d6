"""The job of flask_events in Starlette, in two ways.

`queues` is the usual one. `direct` goes beneath Starlette's responses to ASGI's `send`, which wakes
no task for an event, but lets one client that stalls hold up all the others.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

View = Callable[[Request], Awaitable[ASGIApp]]

inboxes: set[asyncio.Queue[bytes]] = set()
senders: set[Send] = set()


async def subscribe_queue(request: Request) -> Response:
    async def events() -> AsyncIterator[bytes]:
        inbox: asyncio.Queue[bytes] = asyncio.Queue()
        inboxes.add(inbox)
        try:
            while True:
                yield await inbox.get()
        finally:
            inboxes.discard(inbox)

    return StreamingResponse(events(), media_type="text/event-stream")


async def publish_to_queues(request: Request) -> Response:
    event = await request.body()
    for inbox in inboxes:
        inbox.put_nowait(event)
    return Response(status_code=204)


async def subscribe_directly(request: Request) -> ASGIApp:
    async def stream(scope: Scope, receive: Receive, send: Send) -> None:
        headers = [(b"content-type", b"text/event-stream")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        senders.add(send)
        try:
            while (await receive())["type"] != "http.disconnect":
                pass
        finally:
            senders.discard(send)

    return stream


async def publish_directly(request: Request) -> Response:
    message = {"type": "http.response.body", "body": await request.body(), "more_body": True}
    for send in tuple(senders):
        await send(message)
    return Response(status_code=204)


def make_app(subscribe: View, publish: View) -> Starlette:
    return Starlette(
        routes=[Route("/events", subscribe), Route("/events", publish, methods=["POST"])]
    )


queues = make_app(subscribe_queue, publish_to_queues)
direct = make_app(subscribe_directly, publish_directly)
