"""Finds the WSGI callable that a target names."""

import ast
import importlib
import importlib.util
import inspect
import itertools
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from foregate import _core

App = Callable[..., Any]


class AppError(Exception):
    """An app cannot be loaded. If its own code failed, that is the `__cause__`."""


def name_of(app: App) -> str:
    return str(getattr(app, "__name__", type(app).__name__))


def load(target: str | App, folder: Path, environment: Mapping[str, str]) -> App:
    os.environ.update(environment)
    name = target if isinstance(target, str) else name_of(target)
    try:
        return _check(_import_app(target, folder) if isinstance(target, str) else target)
    except AppError as error:
        raise AppError(f"cannot load {name}: {error}") from None
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        raise AppError(f"cannot load {name}: {type(error).__name__}: {error}") from error


def report(error: BaseException) -> None:
    """Logs why a worker could not load an app."""
    detail = "".join(traceback.format_exception(error.__cause__)) if error.__cause__ else ""
    _core.log_error(*(text.encode(errors="backslashreplace") for text in (str(error), detail)))


def _import_app(target: str, folder: Path) -> object:
    source, _, expression = target.partition(":")
    sys.path[:0] = [path for path in (str(folder), os.getcwd()) if path not in sys.path]
    module = _import_file(folder / source) if source.endswith(".py") else _import_module(source)
    try:
        node = ast.parse(expression.strip() or "application", mode="eval").body
        if not isinstance(node, ast.Call):
            call = None
        else:
            call = [ast.literal_eval(argument) for argument in node.args], _read_keywords(node)
            node = node.func
    except (SyntaxError, TypeError, ValueError):
        raise AppError("write module:attr, or module:factory(literal arguments)") from None

    found: Any = module
    for attribute in ast.unparse(node).split("."):
        if not hasattr(found, attribute):
            hint = f"; try {source}:app" if not expression and hasattr(module, "app") else ""
            raise AppError(f"{source} has no {ast.unparse(node)}{hint}")
        found = getattr(found, attribute)
    return found if call is None else found(*call[0], **call[1])


def _read_keywords(call: ast.Call) -> dict[str, Any]:
    keywords: dict[str, Any] = {}
    for word in call.keywords:
        value = ast.literal_eval(word.value)
        keywords.update(value if word.arg is None else {word.arg: value})
    return keywords


def _import_module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise AppError(
            f"there is no module {error.name}; start in its folder, or set chdir"
        ) from None


def _import_file(path: Path) -> ModuleType:
    # Two routes may each have an app.py, and frameworks find their files by the module's name.
    for number in itertools.count(1):
        name = path.stem if number == 1 else f"{path.stem}_{number}"
        if name not in sys.modules:
            break
        if getattr(sys.modules[name], "__file__", None) == str(path):
            return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None or not path.is_file():
        raise AppError(f"there is no file {path}")
    sys.path.insert(0, str(path.parent))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        sys.modules.pop(name, None)
        raise
    return module


def _check(app: object) -> App:
    if not callable(app):
        raise AppError(f"it is of type {type(app).__name__}, which cannot be called")
    if inspect.iscoroutinefunction(app) or inspect.iscoroutinefunction(type(app).__call__):
        raise AppError("it is an ASGI app, and this version serves WSGI only")
    if inspect.isfunction(app):
        try:
            inspect.signature(app, follow_wrapped=False).bind("environ", "start_response")
        except TypeError:
            raise AppError(
                "it does not take (environ, start_response); if it is a factory, add ()"
            ) from None
    return app
