"""Keeps cookies and fills in forms."""

import html
import re
from urllib.parse import urlencode, urlsplit


class Browser:
    def __init__(self, gateway):
        self._gateway = gateway
        self.cookies = {}

    def request(self, method, url, body=None, headers=None):
        """`url` may be whole, but goes to the gateway whatever its host."""
        target = urlsplit(url)._replace(scheme="", netloc="", fragment="").geturl()
        fields = {
            "Host": urlsplit(self._gateway.url).netloc,
            "Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items()),
        }
        response = self._gateway.request(method, target, body, fields | (headers or {}))
        for line in response.headers.get_all("Set-Cookie", []):
            name, _, value = line.partition(";")[0].partition("=")
            self.cookies[name] = value
        return response

    def get(self, url):
        return self.request("GET", url)

    def submit(self, url, fields):
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.request("POST", url, urlencode(fields).encode(), headers)

    def upload(self, url, fields, name, filename, content):
        start = '--boundary\r\nContent-Disposition: form-data; name="{}"'.format
        head = "".join(f"{start(key)}\r\n\r\n{value}\r\n" for key, value in fields.items())
        head += f'{start(name)}; filename="{filename}"\r\n\r\n'
        body = head.encode() + content + b"\r\n--boundary--\r\n"
        headers = {"Content-Type": "multipart/form-data; boundary=boundary"}
        return self.request("POST", url, body, headers)


def hidden_fields(page):
    tags = (dict(re.findall(r'(\w+)="([^"]*)"', tag)) for tag in re.findall("<input[^>]*>", page))
    return {
        tag["name"]: html.unescape(tag.get("value", ""))
        for tag in tags
        if tag.get("type") == "hidden" and "name" in tag
    }
