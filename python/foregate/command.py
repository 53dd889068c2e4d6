"""The `foregate` command."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from foregate import _core
from foregate._core import SettingError
from foregate.plan import make_server
from foregate.routes import Layer, Route
from foregate.settings import BACKENDS, SETTINGS, Backend, Setting, suggest
from foregate.settings_file import read_settings_file

SHORT_FLAGS = {"bind": ["-b"], "env": ["-e"]}
PLACEHOLDERS = {"count": "N", "duration": "SECONDS", "map": "K=V", "list": "VALUE"}

EXAMPLES = """\
examples:
  foregate shop.wsgi:application                a WSGI app
  foregate --cgi /cgi-bin=./cgi-bin             a folder of CGI scripts
  foregate --php ./wordpress                    a PHP site, workers included
  foregate --static /static=./static shop.wsgi  files beside an app
  foregate --pool ./app.fcgi --processes 4      a preforked FastCGI program
  foregate --fastcgi unix:/run/app.sock         FastCGI workers that already run
  foregate -c site.toml --check                 validate, import the apps, exit

A setting has the same name in a TOML file: --max-body is max_body. Durations are
seconds or text such as 90s, and 0 turns a timeout off. Sizes are bytes or text
such as 10MB. TERM lets requests finish; INT and QUIT stop at once."""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SettingError(f"{message} (see foregate --help)")


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        given = _parse(arguments)
        _require_current_folder()
        check = given.pop("check", False)
        url = given.pop("explain", None)
        layers = [read_settings_file(Path(file)) for file in given.pop("config", [])]
        server = make_server(*layers, _read_flags(given))
        if url is not None:
            sys.stdout.buffer.write(server.explain(os.fsencode(url)))
            return 0
        return server.check() if check else server.run()
    except (SettingError, RuntimeError) as error:
        print(f"foregate: {error}", file=sys.stderr)
        is_mistake = isinstance(error, SettingError)
        return _core.EXIT_BAD_SETTING if is_mistake else _core.EXIT_FAILED_START


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def _require_current_folder() -> None:
    try:
        Path.cwd()
    except FileNotFoundError:  # As after a release's folder has been replaced.
        raise RuntimeError("the current folder is gone; change to one that exists") from None


def _parse(arguments: Sequence[str] | None) -> dict[str, Any]:
    namespace, unknown = _make_parser().parse_known_intermixed_args(arguments)
    if unknown:
        flag = unknown[0].partition("=")[0]
        known = map(
            flag_of, [*SETTINGS, *BACKENDS, "config", "check", "explain", "version", "help"]
        )
        raise SettingError(f"{flag}: there is no such flag; {suggest(flag, known)}")
    return vars(namespace)


def _make_parser() -> Parser:
    parser = Parser(
        prog="foregate",
        usage="foregate [APP] [-c FILE] [ROUTE ...] [SETTING ...]",
        description="Serves CGI scripts, PHP sites, FastCGI workers, files and WSGI apps.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    parser.add_argument("apps", nargs="*", default=[], metavar="APP", help="the same as --app APP")
    parser.add_argument(
        "-c",
        "--config",
        action="append",
        metavar="FILE",
        help="a TOML file, which later ones and flags beat",
    )
    parser.add_argument("--check", action="store_true", help="validate, import the apps, and exit")
    parser.add_argument(
        "--explain",
        metavar="URL",
        help="print the route, file and variables that a URL gets, and exit",
    )
    version = (
        f"foregate {_core.version} (HTTP/1.1; {_core.io_backend}; backends: {', '.join(BACKENDS)})"
    )
    parser.add_argument("--version", action="version", version=version)

    routes = parser.add_argument_group("routes (each repeats; the longest prefix wins)")
    for name, backend in BACKENDS.items():
        target = f"[PREFIX=]{backend.target.upper().removesuffix('ES')}"
        routes.add_argument(flag_of(name), action="append", metavar=target, help=backend.help)
    route_settings = parser.add_argument_group("route settings (defaults for every route)")
    server_settings = parser.add_argument_group("server settings")
    for name, setting in SETTINGS.items():
        group = server_settings if setting.scope == "server" else route_settings
        group.add_argument(*SHORT_FLAGS.get(name, []), flag_of(name), **_flag_options(setting))
    return parser


def _flag_options(setting: Setting) -> dict[str, Any]:
    help_text = f"{setting.help} (default: {setting.describe_default()})"
    if setting.kind == "switch":
        return {"help": help_text, "action": argparse.BooleanOptionalAction}
    return {
        "help": help_text,
        "action": "append" if setting.kind in ("list", "map") else "store",
        "metavar": PLACEHOLDERS.get(setting.kind, setting.kind.upper()),
    }


def _read_flags(given: dict[str, Any]) -> Layer:
    given["app"] = given.get("app", []) + given.pop("apps", [])
    routes = []
    for name, backend in BACKENDS.items():
        mounts = [_split_prefix(text, backend) for text in given.pop(name, [])]
        if backend.target == "addresses":  # Those with the same prefix are one balanced list.
            for prefix in dict(mounts):
                addresses = [target for other, target in mounts if other == prefix]
                routes.append(Route(prefix, **{name: addresses}))
        else:
            routes += [Route(prefix, **{name: target}) for prefix, target in mounts]
    return Layer(Layer.read(given, Path.cwd()).settings, routes)


def _split_prefix(text: str, backend: Backend) -> tuple[str | None, str]:
    # The = in `/usr/bin/app --mode=fast` or `/srv/app.py:make(debug=True)` ends no prefix.
    start_of_arguments = {"command": r"\s", "app": "("}.get(backend.target, "")
    match = re.fullmatch(rf"(/[^={start_of_arguments}]*)=(.*)", text, re.DOTALL)
    return (match[1], match[2]) if match else (None, text)
