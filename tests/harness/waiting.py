"""Waiting for events. A limit is only there so that a failing test ends."""

import time

LIMIT = 30


def wait_for(condition, what="a condition"):
    """Returns the first true value that `condition` gives."""
    deadline = time.monotonic() + LIMIT
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return value
