"""The settings and backends that the C++ core declares, and the reading of a table of them."""

import difflib
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from foregate import _core, values
from foregate._core import SettingError


@dataclass(frozen=True)
class Setting:
    name: str
    scope: str  # "server", "route", or "backend" for a route setting that only some backends take.
    kind: str
    default: Any
    help: str
    automatic_default: str

    def read(self, value: object, base: Path) -> object:
        readers: dict[str, Callable[[Any], object]] = {
            "switch": values.read_switch,
            "count": values.read_count,
            "size": values.read_size,
            "duration": values.read_duration,
            "text": values.read_text,
            "path": lambda path: values.read_path(path, base),
            "list": values.read_list,
            "map": values.read_map,
        }
        own_readers: dict[str, Callable[[Any], object]] = {
            "bind": lambda addresses: values.read_addresses(addresses, base),
            "interpreters": lambda programs: values.read_programs(programs, base),
            "sendfile_roots": lambda roots: [
                str(values.read_path(root, base)) for root in values.read_list(roots)
            ],
            "upstream": lambda addresses: values.read_addresses(addresses, base),
            "socket_mode": values.read_mode,
        }
        result = own_readers.get(self.name, readers[self.kind])(value)
        if result == 0 and self.automatic_default:  # The core takes 0 for "work it out".
            raise ValueError("it must be more than 0")
        return result

    def describe_default(self) -> str:
        match self.default:
            case _ if self.automatic_default:
                return self.automatic_default
            case bool():
                return str(self.default).lower()
            case timedelta():
                return f"{self.default.total_seconds():g} s"
            case int() if self.kind == "size":
                return f"{self.default / 2**30:g} GiB"
            case list():
                return ", ".join(self.default) or "none"
            case Path():
                return "none"
        return str(self.default or "none")


@dataclass(frozen=True)
class Backend:
    name: str
    target: str
    help: str
    settings: list[str]

    def read(self, value: object, base: Path) -> object:
        """An app stays as it is. Any other target becomes a list of texts."""
        if self.target == "app":
            app = value if callable(value) else values.read_text(value).strip()
            if app == "":
                raise ValueError("the name is empty; write module:attr")
            return app
        if self.target == "addresses":
            return values.read_addresses(value, base)
        if self.target == "path":
            return [str(values.read_path(value, base))]
        words = shlex.split(value) if isinstance(value, str) else value
        if not words:
            raise ValueError("the command is empty")
        return values.read_list(words)

    def takes(self, setting: Setting) -> bool:
        return setting.scope == "route" or setting.name in self.settings


SETTINGS = {row["name"]: Setting(**row) for row in _core.declare_settings()}
BACKENDS = {row["name"]: Backend(**row) for row in _core.declare_backends()}


def suggest(word: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(word.lower(), list(known), n=1, cutoff=0)
    return f"the nearest is {nearest[0]}"


def read_table(table: Mapping[str, object], base: Path, place: str) -> dict[str, Any]:
    """Checks keys and values. Relative paths start from `base`, and errors with `place`."""
    declared: dict[str, Setting | Backend] = {**SETTINGS, **BACKENDS}
    result = {}
    for key, value in table.items():
        if key == "route":  # A file's own routes have been taken out.
            raise SettingError(f"{place}route: routes go only in [[route]] tables of a file")
        if key not in declared:
            nearest = suggest(key, [*declared, "route"])
            raise SettingError(f"{place}{key}: there is no such setting; {nearest}")
        if value is None:
            continue
        try:
            result[key] = declared[key].read(value, base)
        except ValueError as error:
            raise SettingError(f"{place}{key}: {error}") from None
    return result
