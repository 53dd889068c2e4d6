"""The JSON view's app, with event streams that each get the body of every POST."""

from flask import Response, request
from flask_json import app

import foregate

streams: set[foregate.AsyncContext] = set()


@app.get("/events")
def subscribe() -> Response:
    context = foregate.start_async(request.environ, timeout=0)
    streams.add(context)
    context.add_listener(on_complete=streams.discard)
    context.write(b"")  # Sends the head.
    return Response(mimetype="text/event-stream")


@app.post("/events")
def publish() -> Response:
    event = request.get_data()
    for context in tuple(streams):
        try:
            context.write(event)
        except BrokenPipeError:  # Its client has just left.
            continue
    return Response(status=204)
