"""Serving from Python: in worker processes, or in the background of this one."""

import atexit
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from foregate import _core
from foregate._core import SettingError
from foregate.apps import App
from foregate.plan import make_server
from foregate.routes import Layer, Route

Served = App | str | Route | Iterable[Route] | None

NEED_OWN_PROCESS = ("workers", "user", "group", "chdir")


def serve(app: Served = None, **settings: Any) -> None:
    """Serves a WSGI app, or routes, as the command does, until TERM, INT or QUIT.

    Raises SettingError for a wrong setting, and RuntimeError if the start fails.
    """
    if make_server(_read_arguments(app, settings)).run() != 0:
        raise RuntimeError("a worker failed to start; the log has the cause")


class Server:
    """Serves a WSGI app, or routes, on background threads of this process.

    Use it in a `with` block, or call `start` and `stop`. It installs no signal handlers.
    """

    def __init__(self, routes: Served = None, **settings: Any) -> None:
        layer = _read_arguments(routes, settings)
        for key in NEED_OWN_PROCESS:
            if key in layer.settings:
                raise SettingError(f"{key}: it needs worker processes; use foregate.serve")
        layer.settings["workers"] = 1
        self._core: _core.Server | None = make_server(layer, embedded=True)
        self._urls: list[str] = []

    @property
    def urls(self) -> list[str]:
        """`http://HOST:PORT` or `unix:PATH` for each address, once it has started."""
        if not self._urls:
            raise RuntimeError("the server has not started")
        return list(self._urls)

    @property
    def url(self) -> str:
        return self.urls[0]

    def start(self) -> Self:
        """Returns once it accepts requests. Raises RuntimeError or AppError if it cannot."""
        if self._core is None or self._urls:
            raise RuntimeError("a server can be started only once")
        atexit.register(self.stop)
        try:
            self._urls = self._core.start()
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self) -> None:
        """Returns once requests have finished, or at `graceful_timeout`.

        In one of its own views it returns at once, because that request is among them.
        """
        core = self._core
        if core is not None and core.stop():
            threading.Thread(target=self.stop, name="foregate-stop", daemon=True).start()
        else:
            self._core = None
            atexit.unregister(self.stop)

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *exception: object) -> None:
        self.stop()


def _read_arguments(served: Served, settings: dict[str, Any]) -> Layer:
    layer = Layer.read(settings, Path.cwd())
    if callable(served) or isinstance(served, str):
        served = Route(app=served)
    for route in served if isinstance(served, Iterable) else [] if served is None else [served]:
        if not isinstance(route, Route):
            raise TypeError(f"expected a WSGI app or foregate.Route objects, not {route!r}")
        layer.routes.append(route)
    return layer
