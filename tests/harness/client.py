"""An HTTP client that can also send what no well-behaved one would."""

import http.client
import socket
import struct
from dataclasses import dataclass
from urllib.parse import urlsplit

from harness.waiting import LIMIT


@dataclass
class Response:
    status: int
    reason: str
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()


class Connection:
    """One connection to `http://HOST:PORT` or `unix:PATH`."""

    def __init__(self, url):
        if url.startswith("unix:"):
            self.socket = socket.socket(socket.AF_UNIX)
            self.socket.settimeout(LIMIT)
            self.socket.connect(url.removeprefix("unix:"))
        else:
            address = urlsplit(url)
            self.socket = socket.create_connection((address.hostname, address.port), LIMIT)
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.socket.makefile("rb")

    def send(self, data):
        self.socket.sendall(data.encode("latin-1") if isinstance(data, str) else data)

    def send_request(self, method, target, body=None, headers=None):
        fields = {"Host": "localhost", **(headers or {})}
        if body is not None and "Transfer-Encoding" not in fields:
            fields.setdefault("Content-Length", len(body))
        lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        self.send(f"{method} {target} HTTP/1.1\r\n{lines}\r\n".encode("latin-1") + (body or b""))

    def read_head(self, method="GET"):
        """Returns an http.client response, whose body can be read as it arrives."""
        response = http.client.HTTPResponse(_Borrowed(self.reader), method=method)
        response.begin()
        return response

    def read_response(self, method="GET"):
        """Raises http.client.IncompleteRead if the body is visibly cut."""
        head = self.read_head(method)
        return Response(head.status, head.reason, head.headers, head.read())

    def request(self, method, target, body=None, headers=None):
        self.send_request(method, target, body, headers)
        return self.read_response(method)

    def read_to_end(self):
        return self.reader.read()

    def half_close(self):
        self.socket.shutdown(socket.SHUT_WR)

    def reset(self):
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close()

    def close(self):
        self.reader.close()
        self.socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()


class _Borrowed:
    """Lends a reader to http.client, which would close it and lose a pipelined response."""

    def __init__(self, reader):
        self._reader = reader

    def makefile(self, mode):
        return self

    def close(self):
        pass

    flush = close

    def __getattr__(self, name):
        return getattr(self._reader, name)
