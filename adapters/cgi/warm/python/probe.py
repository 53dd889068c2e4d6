"""Imports modules in a throwaway process, to learn which may be imported ahead of a request.

One may if nothing that it does on import depends on the request, the moment or the process, and
if it changes nothing outside itself. The same must hold for all that it imports.
"""

from __future__ import annotations

import _frozen_importlib as machinery
import builtins
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

STANDARD_LIBRARY = os.path.dirname(os.__file__) + "/"
# What these do on import is harmless, or is done again after a fork.
TRUSTED = {"logging", "random", "selectors", "sysconfig", "threading"}
# These act from C, where nothing can be watched.
DISTRUSTED = {"readline", "_tkinter", "_curses"}

WATCHED_MODULES = {"posix", "time", "_signal", "_socket", "atexit", "gc", "resource", "fcntl"}
HARMLESS_CALLS = {
    *("fspath", "_path_normpath", "_path_splitroot_ex", "register_at_fork", "uname"),
    *("sysconf", "confstr", "cpu_count", "getuid", "geteuid", "getgid", "getegid"),
}
WATCHED_CALLS = {
    *("print", "input", "now", "utcnow", "today", "seed", "random", "getrandbits"),
    *("start_new_thread", "start_joinable_thread", "setlocale", "setrecursionlimit"),
    *("settrace", "setprofile", "addaudithook", "setswitchinterval", "warn"),
    *("_filters_mutated", "_filters_mutated_lock_held", "register_error", "setcontext"),
}
WATCHED_IN_SYS = {"argv", "orig_argv", "path", "stdin", "stdout", "stderr"}
STOPPED_EVENTS = ("open", "os.", "socket.", "subprocess.", "shutil.", "sqlite3.", "syslog.")


class Stopped(BaseException):
    """Keeps an import that no request asked for from touching the world."""


class Finding:
    """What one module did while it was imported."""

    def __init__(self) -> None:
        self.needs: list[str] = []  # Whether or not they were found.
        self.aliases: list[str] = []  # Further names that it put in sys.modules.
        self.variables: dict[bytes, bytes | None] = {}
        self.fault = ""


def is_machinery(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith(("<frozen importlib", "<frozen zip", "<foregate"))


def is_standard(module: object) -> bool:
    file = getattr(module, "__file__", None) or STANDARD_LIBRARY
    return file.startswith(STANDARD_LIBRARY) and "-packages/" not in file


def contents(module: object) -> dict[str, Any]:
    return dict(getattr(module, "__dict__", {}))


def are_equal(now: object, before: object) -> bool:
    try:
        return now == before
    except Exception:  # An array, say, has replaced a value.
        return False


class Probe:
    def __init__(self, request_prefixes: tuple[bytes, ...], folders: tuple[str, ...]) -> None:
        self.request_prefixes = request_prefixes
        self.folders = folders
        self.findings: dict[str, Finding] = {}
        self.importing: list[str] = []
        self.seen = set(sys.modules)
        self.snapshots = {name: contents(module) for name, module in sys.modules.items()}
        self.state = self.process_state()
        self.plain_load = machinery._find_and_load
        self.plain_import = builtins.__import__

    def blame(self, fault: str) -> bool:
        if not self.importing or self.importing[-1] in TRUSTED:
            return False
        finding = self.findings[self.importing[-1]]
        finding.fault = finding.fault or fault
        return True

    def need(self, name: str) -> None:
        if self.importing:
            self.findings[self.importing[-1]].needs.append(name)

    def process_state(self) -> list[object]:
        hooks = [*sys.path, *sys.meta_path, *sys.path_hooks]
        return [hooks, os.listdir("/proc/self/fd"), os.listdir("/proc/self/task")]

    def look_for_changes(self) -> None:
        """Blames the module that has been running for what has changed since the last look."""
        state = self.process_state()
        if state != self.state:
            self.blame("leaves a descriptor, a thread or an import hook")
        self.state = state
        standard = not self.importing or is_standard(sys.modules.get(self.importing[-1]))
        for name, before in self.snapshots.items():
            now = getattr(sys.modules.get(name), "__dict__", {})
            if are_equal(now, before):
                continue
            self.snapshots[name] = dict(now)
            changed = [key for key in {*now, *before} if now.get(key) is not before.get(key)]
            if not standard and any(f"{name}.{key}" not in sys.modules for key in changed):
                self.blame(f"changes {name}")

    def load(self, name: str, importer: object) -> object:
        self.need(name)
        if name in sys.modules:
            return self.plain_load(name, importer)
        parent = name.rpartition(".")[0]
        if parent and parent not in sys.modules:
            self.load(parent, importer)
            return self.load(name, importer)
        sys.setprofile(None)
        self.look_for_changes()
        finding = self.findings.setdefault(name, Finding())
        finding.needs += [parent] if parent else []
        self.importing.append(name)
        sys.setprofile(self.on_call)
        try:
            return self.plain_load(name, importer)
        except BaseException as error:
            if not (isinstance(error, ModuleNotFoundError) and error.name == name):
                finding.fault = finding.fault or "fails"
            raise
        finally:
            sys.setprofile(None)
            self.finish(name)
            sys.setprofile(self.on_call)

    def finish(self, name: str) -> None:
        self.look_for_changes()
        if name in sys.modules:
            self.snapshots[name] = values = contents(sys.modules[name])
            file = values.get("__file__")
            if name in DISTRUSTED or (file and not file.startswith(self.folders)):
                self.blame("cannot be watched")
            if any(hasattr(type(value), "__del__") for value in values.values()):
                self.blame("keeps an object that has a finaliser")
        aliases = sys.modules.keys() - self.seen - self.findings.keys()
        self.seen |= aliases
        self.findings[name].aliases += aliases
        self.importing.pop()

    def on_import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Any = (),
        level: int = 0,
    ) -> object:
        """Notes the imports that sys.modules satisfies, which never reach load()."""
        module = self.plain_import(name, globals, locals, fromlist, level)
        if level:
            name = machinery._resolve_name(name, globals["__package__"], level)
        self.need(name)
        for item in getattr(module, "__all__", ()) if fromlist == ("*",) else fromlist or ():
            if f"{name}.{item}" in sys.modules:
                self.need(f"{name}.{item}")
        return module

    def on_call(self, frame: FrameType, event: str, function: Any) -> None:
        if event != "c_call" or is_machinery(frame):
            return
        name, module = function.__name__, function.__module__
        if (
            name in WATCHED_CALLS
            or (module in WATCHED_MODULES and name not in HARMLESS_CALLS)
            or (module, name) == ("_codecs", "register")
        ):
            self.blame(f"calls {name}")

    def on_audit(self, event: str, arguments: object) -> None:
        outward = event.startswith(STOPPED_EVENTS) and not is_machinery(sys._getframe(1))
        if outward and self.blame(f"calls {event}"):
            raise Stopped

    def on_variable(self, environ: Any, key: str | bytes) -> str | bytes:
        name = os.fsencode(key)
        if name.startswith(self.request_prefixes):
            self.blame(f"reads {name.decode()}")
        elif self.importing:
            self.findings[self.importing[-1]].variables[name] = environ._data.get(name)
        return environ.decodevalue(environ._data[name])

    def watch(self) -> None:
        def blaming(fault: str, method: Callable[..., object]) -> Callable[..., object]:
            return lambda *arguments: (self.blame(fault), method(*arguments))[1]

        def read_sys(module: object, name: str) -> object:
            if name.strip("_") in WATCHED_IN_SYS and not is_machinery(sys._getframe(1)):
                self.blame(f"uses sys.{name}")
            return object.__getattribute__(module, name)

        environ = type(os.environ)
        environ.__getitem__ = lambda mapping, key: self.on_variable(mapping, key)
        for name in ("__iter__", "__len__"):
            setattr(environ, name, blaming("reads the environment", getattr(environ, name)))
        sys.__class__ = type("module", (type(sys),), {"__getattribute__": read_sys})
        machinery._find_and_load = self.load
        builtins.__import__ = self.on_import
        sys.addaudithook(self.on_audit)

    def run(self, names: list[str]) -> dict[str, dict[str, Any]]:
        self.watch()
        for name in names:
            try:
                self.plain_import(name)
            except BaseException:
                continue
        sys.setprofile(None)
        return {
            name: {**vars(finding), "found": name in sys.modules}
            for name, finding in self.findings.items()
        }


def examine(
    names: list[str], request_prefixes: tuple[bytes, ...], folders: tuple[str, ...]
) -> dict[str, dict[str, Any]]:
    """The fields of a Finding, and `found`, for these modules and for all that they import."""
    reader, writer = os.pipe()
    pid = os.fork()
    if pid == 0:
        try:
            for descriptor in (1, 2, 3):
                os.dup2(0, descriptor)
            with open(writer, "wb") as pipe:
                marshal.dump(Probe(request_prefixes, folders).run(names), pipe)
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader, "rb") as pipe:
        findings = marshal.load(pipe)
    os.waitpid(pid, 0)
    return findings
