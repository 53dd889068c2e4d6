"""A chat room in Flask, on server-sent events. An open page holds no thread.

    foregate --chdir examples/chat chat:app

Keep to one worker: each would have a room of its own.
"""

import contextlib
import json
import threading

from flask import Flask, Response, request

import foregate

app = Flask(__name__)
app.config["MAX_CONTENT_LENGTH"] = 4096

lock = threading.Lock()  # It guards `members`, and gives all of them the events in one order.
members: set[foregate.AsyncContext] = set()


def broadcast(event: str, data: object) -> None:
    # JSON escapes line breaks, so no text can end this event or begin another.
    frame = f"event: {event}\ndata: {json.dumps(data)}\n\n".encode()
    for member in members:
        if not member.is_ready():  # It has stopped reading. If it is alive, it will reconnect.
            member.complete()
            continue
        with contextlib.suppress(BrokenPipeError):  # It has only just left.
            member.write(frame)


def leave(member: foregate.AsyncContext) -> None:
    with lock:
        members.remove(member)
        broadcast("members", len(members))


@app.get("/")
def page() -> Response:
    return app.send_static_file("index.html")


@app.get("/events")
def join() -> Response:
    member = foregate.start_async(request.environ, timeout=0)
    with lock:
        members.add(member)
        broadcast("members", len(members))
    member.add_listener(on_complete=leave)  # It is called once, however the response ends.
    return Response(mimetype="text/event-stream", headers={"Cache-Control": "no-store"})


@app.post("/messages")
def say() -> Response:
    message = {"name": request.form["name"], "text": request.form["text"]}
    with lock:
        broadcast("message", message)
    return Response(status=204)
