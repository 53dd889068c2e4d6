"""Counts the bytes of a POST, and sends N bytes for `GET /?N`, holding one block at a time."""

BLOCK = 64 * 1024


def blocks(size):
    # Each block is a new object: a server that queued one shared block would not seem to grow.
    for sent in range(0, size, BLOCK):
        yield b"x" * min(BLOCK, size - sent)


def app(environ, start_response):
    if environ["REQUEST_METHOD"] == "POST":
        received = 0
        while block := environ["wsgi.input"].read(BLOCK):
            received += len(block)
        body = [str(received).encode()]
        size = len(body[0])
    else:
        size = int(environ["QUERY_STRING"])
        body = blocks(size)
    start_response("200 OK", [("Content-Type", "text/plain"), ("Content-Length", str(size))])
    return body
