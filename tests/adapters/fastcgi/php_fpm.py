"""A php-fpm of the test's own."""

import socket
import subprocess

from adapters.real_programs import installed
from harness.waiting import LIMIT, wait_for


class PhpFpm:
    """`label` comes back in X-Name. The address stays its own while it is stopped."""

    def __init__(self, folder, *, tcp=False, children=2, max_requests=0, label="fpm"):
        self._process = None
        self._log = folder / "log"
        self._config = folder / "fpm.conf"
        self._reservation = socket.socket()
        self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._reservation.bind(("127.0.0.1", 0))
        self.port = self._reservation.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}" if tcp else f"unix:{folder}/socket"
        self._config.write_text(
            f"[global]\nerror_log = {self._log}\n"
            f"[test]\nlisten = {self.address.removeprefix('unix:')}\n"
            f"pm = static\npm.max_children = {children}\npm.max_requests = {max_requests}\n"
            f"env[SERVER_LABEL] = {label}\n"
        )

    def start(self):
        self._log.write_text("")
        program = installed("/usr/sbin/php-fpm*", "php-fpm")
        self._process = subprocess.Popen(
            [program, "-n", "--nodaemonize", "--allow-to-run-as-root", "-y", self._config],
        )

        def is_ready():
            assert self._process.poll() is None, self._log.read_text()
            return "ready to handle connections" in self._log.read_text()

        wait_for(is_ready, "php-fpm to start")

    def stop(self):
        if self._process and self._process.poll() is None:
            self._process.terminate()
            self._process.wait(LIMIT)

    def close(self):
        self.stop()
        self._reservation.close()
