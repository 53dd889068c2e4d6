"""The warm interpreter of one Python script. interpreter.hpp gives the protocol."""

from __future__ import annotations

import _frozen_importlib_external as loaders
import _imp
import _signal
import _socket
import gc
import os
import sys

import ending
import probe
from shelf import Shelf

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

CONTROL = 3
RIGHTS_SIZE = _socket.CMSG_SPACE(4 * 4)


class Server:
    def __init__(self, started_with: set[str], has_folder: bool) -> None:
        self.script, prefixes, _, lesson = os.fsdecode(os.read(CONTROL, 1 << 18)).split("\0")
        self.code = compile_script(self.script)
        forget(sys.modules.keys() - started_with)
        self.shelf = Shelf()
        self.shelf.stock(lesson.split(), tuple(os.fsencode(prefixes).split()))
        if len(os.listdir("/proc/self/task")) > 1 or len(os.listdir("/proc/self/fd")) > 5:
            sys.exit("its start-up leaves a thread or a descriptor")
        self.extensions = {
            name for name, module in self.shelf.modules.items() if is_foreign_extension(module)
        }
        self.has_extensions = any(map(is_foreign_extension, sys.modules.values()))
        self.pose_as_script(has_folder)
        self.control = _socket.socket(fileno=CONTROL)
        self.lessons = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        self.pid = os.getpid()

    def pose_as_script(self, has_folder: bool) -> None:
        sys.argv[:] = [self.script]
        if hasattr(sys, "orig_argv"):
            sys.orig_argv[-2:] = [self.script]
        if has_folder:
            sys.path.insert(0, os.path.dirname(os.path.realpath(self.script)))
        loader = loaders.SourceFileLoader("__main__", self.script)
        vars(sys.modules["__main__"]).update(
            __file__=self.script, __cached__=None, __loader__=loader
        )
        self.shelf.open()
        create_dynamic = _imp.create_dynamic

        def note_extension(spec: object, *rest: object) -> object:
            self.has_extensions |= not spec.origin.startswith(probe.STANDARD_LIBRARY + "lib-dyn")
            return create_dynamic(spec, *rest)

        _imp.create_dynamic = note_extension

    def sources(self) -> set[str]:
        """The files and folders whose change makes this interpreter stale."""
        paths = {self.script, sys.executable, f"{sys.prefix}/pyvenv.cfg", *self.shelf.libraries}
        for folder in filter(os.path.isdir, self.shelf.libraries):
            paths.update(f"{folder}/{name}" for name in os.listdir(folder) if name.endswith(".pth"))
        site = sys.modules["site"]
        if site.ENABLE_USER_SITE:
            paths.add(site.getusersitepackages())
        for module in (*sys.modules.values(), *self.shelf.modules.values()):
            values = getattr(module, "__dict__", {})
            if getattr(values.get("__spec__"), "has_location", False):
                paths.add(values["__spec__"].origin)
            paths.update(values.get("__path__") or ())
        return paths

    def announcement(self) -> bytes:
        preloaded = " ".join(sorted(self.shelf.bundles))
        refused = "; ".join(sorted(self.shelf.faults))
        return os.fsencode("\0".join([preloaded, refused, *self.sources()]))

    def serve(self) -> list[int]:
        """Returns in each fork, with the descriptors of its request."""
        children = set()
        gc.collect()
        gc.freeze()  # A collection in a fork would copy every page.
        _signal.signal(_signal.SIGTERM, _signal.SIG_IGN)  # The end of the socket ends us.
        try:
            os.write(CONTROL, self.announcement())
            while True:
                message, rights, _, _ = self.control.recvmsg(32, RIGHTS_SIZE)
                if not message:
                    break
                if message != b"fork":
                    children.remove(int(message))
                    os.write(CONTROL, self.reap(int(message)))
                    continue
                descriptors = memoryview(rights[0][2]).cast("i").tolist()
                pid = os.fork()
                if pid == 0:
                    return descriptors
                children.add(pid)
                os.setpgid(pid, pid)
                for descriptor in descriptors:
                    os.close(descriptor)
                os.write(CONTROL, b"%d" % pid)
        except ConnectionError:
            pass
        for pid in children:
            os.kill(pid, _signal.SIGTERM)
        os._exit(0)

    def reap(self, pid: int) -> bytes:
        status = b"%d\n" % os.waitpid(pid, 0)[1]
        try:
            return status + os.read(self.lessons[0], 1 << 16)
        except BlockingIOError:
            return status

    def enter_request(self, descriptors: list[int]) -> None:
        _signal.signal(_signal.SIGTERM, _signal.SIG_DFL)
        self.control.close()
        variables = b""
        while not variables.endswith(b"\0\0"):
            more = os.read(descriptors[3], 1 << 14)
            if not more:
                os._exit(0)
            variables += more
        for target in range(3):
            os.dup2(descriptors[target], target)
        for descriptor in (*descriptors, *self.lessons):
            os.close(descriptor)
        for variable in variables[:-2].split(b"\0"):
            name, _, value = variable.partition(b"=")
            os.putenv(name, value)
            os.environ._data[name] = value
        try:
            os.lseek(0, 0, os.SEEK_CUR)
        except OSError:
            reopen_stdin()

    def teach(self) -> None:
        names = self.shelf.lesson()
        if not names:
            return
        try:  # The script may not find a descriptor of ours, so the pipe is opened only now.
            pipe = os.open(f"/proc/{self.pid}/fd/{self.lessons[1]}", os.O_WRONLY | os.O_NONBLOCK)
            os.write(pipe, os.fsencode("\n".join(names) + "\n"))
            os.close(pipe)
        except OSError:
            pass


def compile_script(script: str) -> CodeType:
    """An error or a warning is output of ours, so the script runs cold and gives it itself."""
    with open(script, "rb") as file:
        return compile(file.read(), script, "exec", dont_inherit=True)


def forget(names: set[str]) -> None:
    """Takes what only we have imported out of sight."""
    for name in names:
        del sys.modules[name]


def is_foreign_extension(module: object) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__") or ""
    return file.endswith(".so") and not probe.is_standard(module)


def reopen_stdin() -> None:
    """It remembers that it could seek, which a pipe cannot."""
    old = sys.stdin
    new = open(0, encoding=old.encoding, errors=old.errors, newline="\n", closefd=False)  # noqa: SIM115
    new.buffer.raw.name = "<stdin>"
    sys.stdin = sys.__stdin__ = new
    gc.freeze()  # It is ours, and needs no finaliser.


def main(started_with: set[str], has_folder: bool) -> None:
    server = Server(started_with, has_folder)
    server.enter_request(server.serve())
    failure = None
    try:
        exec(server.code, vars(sys.modules["__main__"]))
    except BaseException as error:
        failure = error
    ending.flush(sys.stderr, sys.stdout)
    status = ending.report(failure) if failure is not None else 0
    del failure
    server.teach()
    has_extensions = server.has_extensions or not sys.modules.keys().isdisjoint(server.extensions)
    ending.end(status, has_extensions)
