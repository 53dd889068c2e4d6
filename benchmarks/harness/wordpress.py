"""Installs Debian's WordPress, on a MariaDB that lasts as long as the benchmark."""

import atexit
import getpass
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from .install import BENCHMARKS, CHECKOUT, run

SITE = CHECKOUT / "build/benchmarks/wordpress"
INSTALL = """
    define('WP_INSTALLING', true);
    function wp_new_blog_notification() {}
    require 'wp-load.php';
    require 'wp-admin/includes/upgrade.php';
    wp_install('Benchmark', 'admin', 'admin@example.org', false);
"""


def make() -> Path:
    shutil.rmtree(SITE, ignore_errors=True)
    run("cp", "-rL", "/usr/share/wordpress", SITE)
    (SITE / ".htaccess").unlink()
    config = (BENCHMARKS / "configs/wp-config.php").read_text()
    (SITE / "wp-config.php").write_text(config.replace("$SOCKET", str(_start_database())))
    subprocess.run(["php", "-r", INSTALL], cwd=SITE, stdout=subprocess.DEVNULL, check=True)
    return SITE


def _start_database() -> Path:
    """Returns its socket. It shares the client's core, whichever server is measured."""
    folder = Path(tempfile.mkdtemp(prefix="benchmark-"))
    atexit.register(shutil.rmtree, folder)
    (folder / "blog").mkdir()
    command = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0))), "/usr/sbin/mariadbd"]
    command += ["--no-defaults", f"--user={getpass.getuser()}", f"--datadir={folder}"]
    command += [f"--socket={folder}/socket", "--skip-networking", "--skip-grant-tables"]
    command += ["--skip-innodb", "--default-storage-engine=MyISAM"]
    database = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    atexit.register(database.kill)
    while not (folder / "socket").exists():
        if database.poll() is not None:
            raise RuntimeError(f"mariadbd exited with status {database.returncode}")
        time.sleep(0.05)
    return folder / "socket"
