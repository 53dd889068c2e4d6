"""Holds preloaded modules out of sight, until a script imports them."""

from __future__ import annotations

import _frozen_importlib as machinery
import os
import sys

import probe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


def is_library(folder: str) -> bool:
    """Any other folder on sys.path holds the script's own modules."""
    standard = probe.STANDARD_LIBRARY.rstrip("/")
    is_zip = folder.endswith(".zip") and not os.path.exists(folder)
    return is_zip or folder.endswith("-packages") or folder in (standard, f"{standard}/lib-dynload")


def names_in(folder: str) -> set[str] | None:
    """What could be imported from a folder. None if listing it does not tell."""
    try:
        return {entry.partition(".")[0] for entry in os.listdir(folder or ".")}
    except FileNotFoundError:
        return set()
    except (OSError, TypeError, ValueError):
        return None


class Bundle:
    """A preloaded module with all that importing it brings, and what that depended on."""

    def __init__(self, name: str, findings: dict[str, dict[str, Any]]) -> None:
        self.names: list[str] = []
        self.absent: list[str] = []
        self.aliases: list[str] = []
        self.variables: dict[bytes, bytes | None] = {}
        self.fault = ""
        waiting, seen = [name], {name}
        for current in waiting:
            finding = findings[current]
            (self.names if finding["found"] else self.absent).append(current)
            self.aliases += finding["aliases"]
            self.variables.update(finding["variables"])
            if finding["fault"] and not self.fault:
                self.fault = f"{current} {finding['fault']}"
            needs = [need for need in dict.fromkeys(finding["needs"]) if need in findings]
            waiting += [need for need in needs if need not in seen]
            seen.update(needs)
        self.top_names = {name.partition(".")[0] for name in seen}


class Shelf:
    def __init__(self) -> None:
        self.libraries = [folder for folder in sys.path if is_library(folder)]
        self.library_names = set(sys.builtin_module_names).union(
            *(names_in(folder) or () for folder in self.libraries)
        )
        self.hooks = [*sys.meta_path, *sys.path_hooks]
        self.modules: dict[str, Any] = {}
        self.bundles: dict[str, Bundle] = {}
        self.bindings: dict[str, tuple[dict[str, Any], str]] = {}  # Of submodules in packages.
        self.faults: set[str] = set()
        self.tried: set[str] = set()
        self.revealed: set[str] = set()
        self.missed: list[str] = []
        self.listings: dict[str, set[str] | None] = {}
        self.plain_load = machinery._find_and_load

    def stock(self, names: list[str], request_prefixes: tuple[bytes, ...]) -> None:
        """Imports those of `names` that are safe, and hides them."""
        whole_path, sys.path[:] = sys.path[:], self.libraries
        folders = tuple(f"{folder}/" for folder in self.libraries)
        findings = probe.examine(names, request_prefixes, folders) if names else {}
        self.tried = {*names, *findings}
        visible = set(sys.modules)
        for name, finding in findings.items():
            bundle = Bundle(name, findings)
            if bundle.fault:
                self.faults.add(bundle.fault)
            elif finding["found"]:
                __import__(name)
                self.bundles[name] = bundle
        sys.path[:] = whole_path
        self.hide(sys.modules.keys() - visible)
        expected = set(self.bundles).union(*(bundle.aliases for bundle in self.bundles.values()))
        if self.modules.keys() != expected:
            raise ImportError(f"imports of {self.modules.keys() ^ expected} vary from run to run")

    def hide(self, names: Iterable[str]) -> None:
        for name in names:
            parent, _, attribute = name.rpartition(".")
            package = getattr(sys.modules.get(parent), "__dict__", {})
            if name in self.bundles and package.get(attribute) is sys.modules[name]:
                self.bindings[name] = package, attribute
            self.modules[name] = sys.modules[name]
        for package, attribute in self.bindings.values():
            del package[attribute]
        for name in self.modules:
            del sys.modules[name]

    def open(self) -> None:
        """Steps in where sys.modules has no answer. A finder would show in sys.meta_path."""
        # Tracebacks and warnings skip the frames of that file.
        Shelf.load.__code__ = Shelf.load.__code__.replace(
            co_filename=self.plain_load.__code__.co_filename
        )
        machinery._find_and_load = self.load

    def load(self, name: str, importer: object) -> object:
        if name not in self.tried:
            self.missed.append(name)
        elif name in self.bundles and name not in sys.modules and self.fits(self.bundles[name]):
            self.reveal(self.bundles[name])
            return self.modules[name]
        return self.plain_load(name, importer)

    def fits(self, bundle: Bundle) -> bool:
        """Whether importing it now would give what was preloaded."""
        # A module that the script has taken from sys.modules runs again, and may have a stand-in.
        for name in bundle.names:
            is_taken = name in sys.modules or name in self.revealed
            if is_taken and sys.modules.get(name) is not self.modules[name]:
                return False
        if not sys.modules.keys().isdisjoint(bundle.absent):
            return False
        if any(os.environb.get(name) != value for name, value in bundle.variables.items()):
            return False
        if self.is_unshadowed(bundle):
            return True
        return all(map(self.is_found_alike, bundle.names + bundle.absent))

    def is_unshadowed(self, bundle: Bundle) -> bool:
        libraries = []
        for folder in sys.path:
            if folder in self.libraries:
                libraries.append(folder)
                continue
            if folder not in self.listings:
                self.listings[folder] = names_in(folder)
            names = self.listings[folder]
            if names is None or not names.isdisjoint(bundle.top_names):
                return False
        return libraries == self.libraries and [*sys.meta_path, *sys.path_hooks] == self.hooks

    def is_found_alike(self, name: str) -> bool:
        if name in sys.modules:
            return True
        parent = name.rpartition(".")[0]
        package = self.modules.get(parent) or sys.modules.get(parent)
        path = getattr(package, "__path__", []) if parent else None
        found = machinery._find_spec(name, path)
        ours = getattr(self.modules.get(name), "__spec__", None)
        if found is None or ours is None:
            return found is ours
        loader = getattr(found.loader, "loader", found.loader)  # Within a LazyLoader.
        return found.origin == ours.origin and type(loader) is type(ours.loader)

    def reveal(self, bundle: Bundle) -> None:
        for name in bundle.names + bundle.aliases:
            if name in sys.modules:
                continue
            sys.modules[name] = self.modules[name]
            if name in self.bindings:
                package, attribute = self.bindings[name]
                package[attribute] = self.modules[name]
            if name == "logging":
                restart_clock(self.modules[name])
        self.revealed.update(bundle.names)

    def lesson(self) -> list[str]:
        """The libraries that this run has imported, and that have not been tried."""
        return [
            name
            for name in self.missed
            if name.partition(".")[0] in self.library_names
            and type(sys.modules.get(name)) is type(sys)
        ]


def restart_clock(logging: Any) -> None:
    in_nanoseconds = isinstance(logging._startTime, int)
    logging._startTime = logging.time.time_ns() if in_nanoseconds else logging.time.time()
