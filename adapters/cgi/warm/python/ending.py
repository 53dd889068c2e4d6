"""Ends a script's process as Python would, but skips the teardown where it could not show."""

from __future__ import annotations

import _io
import _signal
import atexit
import gc
import os
import sys

GENERATOR = type(_ for _ in ())
# These hold things that are saved when C frees them, or when the C library exits.
NEED_TEARDOWN = {"_ctypes", "_dbm", "_gdbm", "_sqlite3", "gc", "tracemalloc"}


def report(error: BaseException) -> int:
    """Prints the exception that ended a script, and gives the exit status, or minus a signal."""
    if isinstance(error, SystemExit):
        if error.code is None or isinstance(error.code, int):
            return (error.code or 0) & 0xFF
        print(error.code, file=sys.stderr)
        return 1
    traceback = error.__traceback__ = error.__traceback__.tb_next  # The first frame is ours.
    sys.last_type, sys.last_value, sys.last_traceback = type(error), error, traceback
    try:
        sys.excepthook(type(error), error, traceback)
    except SystemExit as leaving:
        return report(leaving)
    except BaseException as second:
        print("Error in sys.excepthook:", file=sys.stderr)
        sys.__excepthook__(type(second), second, second.__traceback__)
        print("\nOriginal exception was:", file=sys.stderr)
        sys.__excepthook__(type(error), error, traceback)
    return -_signal.SIGINT if type(error) is KeyboardInterrupt else 1


def flush(*streams: object) -> bool:
    try:
        for stream in streams:
            if stream is not None and not getattr(stream, "closed", False):
                stream.flush()
    except Exception:
        return False
    return True


def is_spent(thing: object) -> bool:
    if type(thing) is GENERATOR:
        return thing.gi_frame is None
    if type(thing) in (_io.TextIOWrapper, _io.BufferedReader, _io.BufferedWriter, _io.FileIO):
        try:
            return thing.closed
        except ValueError:  # It has been detached.
            return True
    return type(thing) in (_io.StringIO, _io.BytesIO)


def awaits_finaliser() -> bool:
    """Whether an object of this run, such as an open file, has work left. Ours are frozen."""
    things = gc.get_objects()
    kinds = {kind for kind in set(map(type, things)) if hasattr(kind, "__del__")}
    return bool(kinds) and not all(is_spent(thing) for thing in things if type(thing) in kinds)


def end(status: int, has_extensions: bool) -> None:
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    sys.modules.get("atexit", atexit)._run_exitfuncs()  # Before 3.10, each import has its own.
    flushed = flush(sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__)
    if status < 0:
        for thing in gc.get_objects():
            if isinstance(thing, _io._IOBase):
                flush(thing)
        _signal.signal(-status, _signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    is_simple = flushed and not has_extensions and sys.modules.keys().isdisjoint(NEED_TEARDOWN)
    if is_simple and not awaits_finaliser():
        os._exit(status)
    gc.unfreeze()
    raise SystemExit(status)
