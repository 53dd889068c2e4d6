"""Stops workers, so that another has to take the next connection."""

import contextlib
import os
import signal

from harness.processes import status_of
from harness.waiting import wait_for


@contextlib.contextmanager
def paused(pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        wait_for(lambda: all(status_of(pid)["State"].startswith("T") for pid in pids))
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)
