"""Merges layers of settings into what the C++ core takes."""

import functools
import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from foregate import _core, apps
from foregate._core import SettingError
from foregate.routes import Layer, Route
from foregate.settings import BACKENDS, SETTINGS


@dataclass
class RoutePlan:
    backend: str
    target: Any  # Texts; for an app, a function that loads it.
    base: Path
    settings: dict[str, Any]
    label: str  # The target, for the start-up line.
    place: str  # The route, for errors.

    def address(self) -> tuple[str, str]:
        return self.settings.get("host", "").lower(), self.settings.get("path", "").rstrip("/")


def make_server(*layers: Layer, embedded: bool = False) -> _core.Server:
    """Later layers beat earlier ones, and replace their routes at the same place."""
    settings: dict[str, Any] = functools.reduce(_overlay, (layer.settings for layer in layers), {})
    app_environment: dict[str, str] = {}
    plans: list[RoutePlan] = []
    for layer in layers:
        added = [_plan_route(route, settings) for route in layer.routes]
        replaced = {plan.address() for plan in added}
        plans = [plan for plan in plans if plan.address() not in replaced] + added
    if not plans:
        raise SettingError(f"there is nothing to serve; name one of {', '.join(BACKENDS)}")
    for plan in plans:
        if plan.backend == "app":
            _share_environment(plan, app_environment)
            folder = settings.get("chdir", plan.base)
            plan.target = functools.partial(apps.load, plan.target, folder, app_environment)
    settings["private_files"] = [os.fsencode(layer.file) for layer in layers if layer.file]
    _fill_standard_descriptors()
    return _core.Server(settings, plans, embedded)


def _fill_standard_descriptors() -> None:
    """If stderr is closed, a pipe or a client's socket would take its number, and get the log."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def _overlay(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    return dict(under) | {
        key: under.get(key, {}) | value if isinstance(value, dict) else value
        for key, value in over.items()
    }


def _plan_route(route: Route, defaults: Mapping[str, Any]) -> RoutePlan:
    backend, target = route._backend, route._target
    inherited = {key: value for key, value in defaults.items() if backend.takes(SETTINGS[key])}
    settings = _overlay(inherited, route._settings)
    if backend.name != "app":
        label = shlex.join(target)
    else:
        label = target if isinstance(target, str) else apps.name_of(target)
        _mount_at_script_name(settings, route._place)
    return RoutePlan(backend.name, target, route._base, settings, label, route._place)


def _mount_at_script_name(settings: dict[str, Any], place: str) -> None:
    settings["env"] = dict(settings.get("env", {}))
    mount = settings["env"].pop("SCRIPT_NAME", "").rstrip("/")
    if not mount:
        return
    if settings.get("path", "").rstrip("/") not in ("", mount):
        raise SettingError(f"{place}: env: SCRIPT_NAME is {mount}, which is not the route's path")
    settings["path"] = mount


def _share_environment(plan: RoutePlan, shared: dict[str, str]) -> None:
    for name, value in plan.settings["env"].items():
        if shared.setdefault(name, value) != value:
            raise SettingError(
                f"{plan.place}: env: another app has a different {name}, and apps share "
                "os.environ; give them the same value, or a server each"
            )
