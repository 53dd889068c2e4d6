"""The Python side of probe.cpp."""

import atexit
import os
import threading

import foregate

atexit.register(print, "Python's exit functions ran")


def say(event):
    def listener(context):
        thread = threading.current_thread()
        with open(f"/proc/self/task/{thread.native_id}/comm") as name:
            os.write(2, f"Python heard {event} on {name.read()}".encode())

    return listener


def application(environ, start_response):
    start_response("200 OK", [("Content-Type", "text/plain")])
    path = environ["PATH_INFO"]
    if path == "/repeat":
        verb = b"sent " if "foregate.context" in environ else b"asked "
        return [b"Python was ", verb, environ["wsgi.input"].read()]
    context = foregate.start_async(environ)
    context.add_listener(on_complete=say("the end"), on_error=say("an error"))
    if path == "/send":
        context.add_listener(on_timeout=lambda context: context.dispatch("/repeat"))
        context.dispatch(environ["QUERY_STRING"])
    elif path == "/park":
        context.write(b"")
    else:
        context.write(b"Python ended it")
        context.complete()
    return []
