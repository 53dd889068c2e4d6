"""An Apache of the test's own, on loopback."""

import contextlib
import os
import socket
import subprocess

from adapters.real_programs import installed
from harness.client import Connection
from harness.waiting import wait_for

MODULES = """mpm_prefork access_compat alias auth_basic authn_core authn_file authz_core
    authz_groupfile authz_host authz_user autoindex cgi dir env headers mime rewrite setenvif"""

# What makes Apache serve a folder as each kind of route does.
KINDS = {
    "static": "DirectoryIndex index.html index.htm",
    "cgi": "Options +ExecCGI\nSetHandler cgi-script",
    "php": """DirectoryIndex index.php index.html index.htm
        <FilesMatch \\.(php|phtml|phar)$>
            SetHandler application/x-httpd-php
        </FilesMatch>""",
}


def settings(own_folder, port, site, kind, prefix):
    lines = [
        f"LoadModule {name}_module /usr/lib/apache2/modules/mod_{name}.so"
        for name in MODULES.split()
    ]
    if kind == "php":
        module = installed("/usr/lib/apache2/modules/libphp*.so", "libapache2-mod-php")
        lines.append(f"LoadModule php_module {module}")
    if os.geteuid() == 0:
        lines += ["User #65534", "Group #65534"]
    if prefix:
        lines += [f"DocumentRoot {own_folder}/empty", f"Alias {prefix} {site}"]
    else:
        lines.append(f"DocumentRoot {site}")
    lines.append(f"""
        ServerName localhost
        Listen 127.0.0.1:{port}
        PidFile {own_folder}/pid
        DefaultRuntimeDir {own_folder}
        ErrorLog {own_folder}/log
        KeepAlive Off
        TypesConfig /etc/mime.types
        <Directory {site}>
            AllowOverride All
            Options FollowSymLinks
            {KINDS[kind]}
        </Directory>
        <Files .ht*>
            Require all denied
        </Files>
    """)
    return "\n".join(lines)


class Apache:
    def __init__(self, own_folder, site, kind, prefix):
        self._log = own_folder / "log"
        with socket.socket() as reservation:
            reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            reservation.bind(("127.0.0.1", 0))
            port = reservation.getsockname()[1]
            self.url = f"http://127.0.0.1:{port}"
            (own_folder / "conf").write_text(settings(own_folder, port, site, kind, prefix))
            self._process = subprocess.Popen(
                [installed("/usr/sbin/apache2", "apache2"), "-X", "-f", own_folder / "conf"],
                env={"PATH": os.environ["PATH"]},  # It cannot start under a preloaded sanitizer.
                start_new_session=True,
            )
            try:
                wait_for(self._accepts, "Apache to start")
            except BaseException:
                self.close()
                raise

    def _accepts(self):
        assert self._process.poll() is None, "Apache has exited"
        with contextlib.suppress(ConnectionRefusedError), Connection(self.url):
            return True

    def request(self, method, target, body=None, headers=None):
        with Connection(self.url) as connection:
            return connection.request(method, target, body, headers)

    def close(self):
        self._process.kill()
        self._process.wait()
        if self._log.exists():
            print(self._log.read_text())
