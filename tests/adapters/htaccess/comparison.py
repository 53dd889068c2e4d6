"""Asks Apache and foregate the same questions about one folder."""

import base64
import re

VARIABLES = (
    "REQUEST_METHOD|REQUEST_URI|SCRIPT_NAME|SCRIPT_FILENAME|PATH_INFO|QUERY_STRING|PHP_SELF|"
    "REMOTE_ADDR|REDIRECT_URL|REDIRECT_QUERY_STRING|REDIRECT_REQUEST_METHOD|PHP_AUTH_USER|"
    "(REDIRECT_)*MY_[A-Z]*"
)
PHP = f"""<?php echo 'ran ', basename(__FILE__), "\\n";
foreach ($_SERVER as $name => $value) {{
    if (preg_match('/^({VARIABLES})$/', $name) && $value !== '') echo "$name=$value\\n";
}}
"""
CGI = f"""#!/bin/sh
printf 'Content-Type: text/plain\\n\\nran %s\\n' "${{0##*/}}"
env | grep -E '^({VARIABLES}|REMOTE_USER)=.'
exit 0
"""


def site_files(names):
    """Scripts report their variables, and other files their names."""

    def content(name):
        if name.endswith((".php", ".phtml")):
            return PHP
        return CGI if name.endswith((".cgi", ".pl")) else f"sent {name}"

    return {name: content(name) for name in names.split()}


def basic(user, password):
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


def essence(response):
    """What the two must agree on. Each has error pages of its own."""
    answer = {"status": response.status}
    for name, value in response.headers.items():
        if name == "Location":
            answer[name] = re.sub("^http://localhost(?=/)", "", value)
        elif name.startswith("X-My-"):
            answer[name] = value
        elif name == "WWW-Authenticate":
            answer[name] = value.partition(",")[0]
    if response.body.startswith((b"ran ", b"sent ")):
        answer["from"], *variables = response.text.splitlines()
        answer |= dict(line.split("=", 1) for line in variables)
    if "PHP_SELF" in answer and "PATH_INFO" in answer:
        answer.pop("REDIRECT_URL", None)  # php-fpm cannot be given both.
    return answer


class Pair:
    def __init__(self, apache, gateway, folder):
        self.apache, self.gateway, self.folder = apache, gateway, folder

    def ask(self, request, headers=None):
        """`request` is a target, or a method and a target. Gives Apache's answer, then ours."""
        method, _, target = request.rpartition(" ")
        body = b"a=1" if method in ("POST", "PUT") else None
        return tuple(
            essence(server.request(method or "GET", target, body, headers))
            for server in (self.apache, self.gateway)
        )

    def agree(self, expected, headers=None):
        """Maps each request to its status, so that two like failures do not pass."""
        faults = []
        for request, status in expected.items():
            theirs, ours = self.ask(request, headers)
            if theirs != ours or ours["status"] != status:
                apart = {
                    key: (theirs.get(key), ours.get(key))
                    for key in theirs | ours
                    if theirs.get(key) != ours.get(key)
                }
                faults.append(f"{request}: {ours['status']} for {status}; (Apache, we): {apart}")
        assert not faults, "\n".join(faults)

    def statuses(self, request, headers=None):
        return tuple(answer["status"] for answer in self.ask(request, headers))
