"""Reads a TOML file of settings."""

import tomllib
from pathlib import Path

from foregate._core import SettingError
from foregate.routes import Layer, Route


def read_settings_file(path: Path) -> Layer:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SettingError(f"{path}: it is not UTF-8; save it in that encoding") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingError(f"{path}: it is not TOML: {error}") from None

    base, source = path.absolute().parent, f"{path}: "
    routes = table.pop("route", [])
    layer = Layer.read(table, base, source)
    layer.file = path.absolute()
    for route in routes if isinstance(routes, list) else [routes]:
        if not isinstance(route, dict):
            raise SettingError(f"{source}route: write each one as a [[route]] table")
        layer.routes.append(Route._from_table(route, base, source))
    return layer
