"""The app that embed.cpp serves. Its `foregate` module is built into that program."""

import threading

from flask import Flask, request

import foregate

app = Flask(__name__)


@app.get("/")
def index():
    return "Hello from Flask\n"


@app.get("/later")
def later():
    """Gives its thread back, and a moment later has a C++ handler answer."""
    context = foregate.start_async(request.environ)
    threading.Timer(0.1, context.dispatch, ["/hello"]).start()
    return ""
