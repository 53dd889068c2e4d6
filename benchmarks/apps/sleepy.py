"""The bare app, except that every hundredth request blocks for 20 ms, as a query would."""

import itertools
import time

requests = itertools.count(1)


def app(environ, start_response):
    if next(requests) % 100 == 0:
        time.sleep(0.020)
    start_response("200 OK", [("Content-Type", "text/plain"), ("Content-Length", "13")])
    return [b"Hello, world!"]
