"""Serves in the background of this process, as a test or a desktop tool would."""

from pathlib import Path
from urllib.request import urlopen

from hello import application

import foregate

routes = [
    foregate.Route("/cgi-bin", cgi=Path(__file__).parent / "../cgi/cgi-bin"),
    foregate.Route("/", app=application),
]
with foregate.Server(routes, bind="127.0.0.1:0") as server:
    for path in ("/", "/cgi-bin/hello.sh"):
        with urlopen(server.url + path) as response:
            print(response.read().decode(), end="")
