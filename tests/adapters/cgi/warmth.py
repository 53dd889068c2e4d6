"""Tells warm processes from cold ones."""

import contextlib
from pathlib import Path

from harness.processes import children_of
from harness.waiting import wait_for

# Each says whether it is warm if asked, and otherwise becomes the shell script at `@`.
LAUNCHERS = {
    "warm-python": """
        #!/usr/bin/python3
        import _signal, os
        if "HTTP_X_WARM_UP" in os.environ:
            print("Status: 200\\n\\n", "warm interpreter" in open("/proc/self/cmdline").read())
            raise SystemExit
        for number in (_signal.SIGPIPE, _signal.SIGXFSZ):
            _signal.signal(number, _signal.SIG_DFL)
        os.execv("/bin/sh", ["sh", "@"])
        """,
    "warm-perl": """
        #!/usr/bin/perl
        exec '/bin/sh', '@' if !$ENV{HTTP_X_WARM_UP};
        print "Status: 200\\n\\n", %Foregate:: ? 'True' : 'False';
        """,
}


def warm_up(gateway, target):
    """Several answers in a row, since each loop has interpreters of its own."""

    def is_warm():
        return "True" in gateway.get(target, {"X-Warm-Up": 1}).text

    wait_for(lambda: all(is_warm() for _ in range(4)), f"{target} to be warm")


def is_interpreter(pid):
    with contextlib.suppress(OSError):
        command = Path(f"/proc/{pid}/cmdline").read_text()
        return "warm interpreter" in command or "Foregate::" in command
    return False


def interpreters_of(worker):
    return list(filter(is_interpreter, children_of(worker)))


def scripts_of(worker):
    """Cold and warm, with zombies."""
    cold = [pid for pid in children_of(worker) if not is_interpreter(pid)]
    return cold + [pid for parent in interpreters_of(worker) for pid in children_of(parent)]
