"""Routes and layers of settings, as the user gave them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from foregate._core import SettingError
from foregate.settings import BACKENDS, SETTINGS, read_table


class Route:
    """A path prefix, its backend and its settings: `Route("/cgi-bin", cgi="./cgi-bin")`.

    It takes exactly one backend, such as `app`, `php` or `static`, and any route settings.
    Raises SettingError.
    """

    def __init__(self, path: str | None = None, **settings: Any) -> None:
        self._read({"path": path, **settings}, Path.cwd(), "")

    @classmethod
    def _from_table(cls, table: Mapping[str, object], base: Path, source: str) -> Self:
        route = cls.__new__(cls)
        route._read(table, base, source)
        return route

    def _read(self, table: Mapping[str, object], base: Path, source: str) -> None:
        self._place = f"{source}route {table.get('host') or ''}{table.get('path') or '/'}"
        self._base = base
        self._settings = read_table(table, base, f"{self._place}: ")
        backends = [key for key in self._settings if key in BACKENDS]
        if len(backends) != 1:
            raise SettingError(
                f"{self._place}: it needs exactly one of {', '.join(BACKENDS)}, "
                f"and has {' and '.join(backends) or 'none'}"
            )
        self._backend = BACKENDS[backends[0]]
        self._target = self._settings.pop(backends[0])
        for key in self._settings:
            if SETTINGS[key].scope == "server":
                raise SettingError(
                    f"{self._place}: {key}: it is a setting of the whole server; "
                    "in a file, put it above the first [[route]]"
                )
            if not self._backend.takes(SETTINGS[key]):
                raise SettingError(f"{self._place}: {key}: it does not apply to {backends[0]}")

    def __repr__(self) -> str:
        return f"<{self._place}: {self._backend.name} {self._target!r}>"


@dataclass
class Layer:
    """What one source says: a file, the command line, or the arguments of a call."""

    settings: dict[str, Any] = field(default_factory=dict)
    routes: list[Route] = field(default_factory=list)
    file: Path | None = None

    @classmethod
    def read(cls, table: Mapping[str, object], base: Path, source: str = "") -> Self:
        """A backend among the settings is a route of its own."""
        settings = read_table(table, base, source)
        routes = [
            Route._from_table({name: table[name]}, base, source)
            for name in BACKENDS
            if settings.pop(name, None) is not None
        ]
        return cls(settings, routes)
