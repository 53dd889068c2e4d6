"""What the C++ core calls as a worker process begins and ends."""

import atexit
import contextlib
import os
import sys
import threading
import traceback

from foregate import _core


def fork() -> int:
    _flush()  # Or the child would print it again.
    pid = os.fork()
    if pid == 0:
        atexit._clear()  # The parent's clean-up, such as removing its files, is not a worker's.
    return pid


def report(error: BaseException) -> None:
    """Logs why an app could not be loaded."""
    detail = "".join(traceback.format_exception(error.__cause__)) if error.__cause__ else ""
    _core.log_error(*(text.encode(errors="backslashreplace") for text in (str(error), detail)))


def finish() -> None:
    """Python's exit, but for the wait for every thread."""
    # Executors stop here. Without that, multiprocessing's exit function waits for their children.
    for stop in reversed(threading._threading_atexits):  # type: ignore[attr-defined]
        stop()
    atexit._run_exitfuncs()
    _flush()


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):  # An app may have closed it, or set it to None.
            stream.flush()
