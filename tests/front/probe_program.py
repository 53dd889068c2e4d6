"""One backend for the front server's tests: a WSGI app, a CGI script and a FastCGI program.

The query is a list of steps, taken in order:

    status=S, header=N:V   set the response head
    say=TEXT, fill=MIB     send body bytes
    echo                   send the request body back as it arrives
    read=N                 read N bytes of the request body
    mark=NAME, wait=NAME   make, or wait for, a file in $PROBE_FOLDER
    pause=SECONDS          send nothing for a time
    fail                   die

With no `say`, `fill` or `echo`, the body is the request's variables and body, as a literal.
"""

import os
import sys
import time

MIB = 1 << 20


def block(number):
    return (b"%07d\n" % number) * (MIB // 8)


def application(environ, start_response):
    def file(name):
        return os.path.join(environ.get("PROBE_FOLDER") or os.environ["PROBE_FOLDER"], name)

    with open(file("seen"), "a") as seen:
        print(environ["PATH_INFO"], file=seen)
    steps = [step.partition("=")[::2] for step in environ["QUERY_STRING"].split("&")]
    steps = [(verb, _unquote(argument)) for verb, argument in steps]
    verbs, read = dict(steps), environ["wsgi.input"].read
    headers = [tuple(argument.split(":", 1)) for verb, argument in steps if verb == "header"]
    start_response(verbs.get("status", "200 OK"), headers or [("Content-Type", "text/plain")])
    for verb, argument in steps:
        if verb == "say":
            yield argument.encode()
        elif verb == "fill":
            for number in range(int(argument)):
                yield block(number)
                with open(file("filled"), "ab") as progress:
                    progress.write(b".")
        elif verb == "echo":
            yield from iter(lambda: read(65536), b"")
        elif verb == "read":
            read(int(argument))
        elif verb == "mark":
            os.close(os.open(file(argument), os.O_CREAT))
        elif verb == "wait":
            while not os.path.exists(file(argument)) and os.path.exists(file("seen")):
                time.sleep(0.01)
        elif verb == "pause":
            time.sleep(float(argument))
        elif verb == "fail":
            raise RuntimeError("the probe fails as it was asked to")
    if not verbs.keys() & {"say", "fill", "echo"}:
        yield _report(environ, b"".join(iter(lambda: read(65536), b"")))


# Importing urllib or json would double the time that each CGI request takes.
def _unquote(text):
    return text.replace("%", "\\x").encode().decode("unicode_escape")


def _report(environ, body):
    variables = {name: value for name, value in environ.items() if isinstance(value, str)}
    return repr(variables | {"body": body, "pid": os.getpid()}).encode()


def _answer(environ, write):
    head = []

    def start_response(status, headers):
        fields = headers if status == "200 OK" else [("Status", status), *headers]
        head.append("".join(f"{name}: {value}\r\n" for name, value in fields).encode() + b"\r\n")

    try:
        for piece in application(environ, start_response):
            write(head.pop() + piece if head else piece)
    except BrokenPipeError:
        pass
    except RuntimeError:
        os.kill(os.getpid(), 9)


def _serve_cgi():
    def write(data):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()

    environ = {name.decode(): value.decode("latin-1") for name, value in os.environb.items()}
    _answer(environ | {"wsgi.input": sys.stdin.buffer}, write)


def _serve_fastcgi():
    import ctypes
    import itertools
    import types

    library = ctypes.CDLL("libfcgi.so.0")
    source, sink, errors = (ctypes.c_void_p() for _ in range(3))
    variables = ctypes.POINTER(ctypes.c_char_p)()

    def read(size):
        buffer = ctypes.create_string_buffer(size)
        size = library.FCGX_GetStr(buffer, size, source)
        if library.FCGX_GetError(source):
            raise BrokenPipeError
        return buffer[:size]

    def write(data):
        if library.FCGX_PutStr(data, len(data), sink) < 0 or library.FCGX_FFlush(sink) < 0:
            raise BrokenPipeError

    while library.FCGX_Accept(*map(ctypes.byref, (source, sink, errors, variables))) == 0:
        pairs = itertools.takewhile(bool, variables)
        environ = dict(pair.decode("latin-1").split("=", 1) for pair in pairs)
        _answer(environ | {"wsgi.input": types.SimpleNamespace(read=read)}, write)


if __name__ == "__main__":
    _serve_cgi() if "GATEWAY_INTERFACE" in os.environ else _serve_fastcgi()
