"""Makes the folders that the rows for files, PHP and scripts serve."""

import os
import shutil
from pathlib import Path

from .install import BENCHMARKS, CHECKOUT, run

SITES = CHECKOUT / "build/benchmarks/sites"
SMALL_FILE = b"0123456789abcde\n" * 256
LARGE_FILE_SIZE = 1_000_000_000


def make() -> Path:
    shutil.rmtree(SITES, ignore_errors=True)
    shutil.copytree(BENCHMARKS / "sites", SITES)
    (SITES / "files/blog/a/b").mkdir(parents=True)
    for name in "small.txt", "blog/a/b/small.txt":
        (SITES / "files" / name).write_bytes(SMALL_FILE)
    with (SITES / "files/large.bin").open("wb") as large:
        block = os.urandom(LARGE_FILE_SIZE // 1000)
        large.writelines([block] * 1000)
    _make_repositories(SITES / "scripts")
    os.sync()  # Or the first server to run would share its core with the writing.
    return SITES


def _make_repositories(scripts: Path) -> None:
    git, hg = SITES / "git/sample.git", SITES / "hg"
    run("git", "init", "--quiet", "--bare", git)
    run("hg", "init", hg)
    commit = ["git", f"--git-dir={git}", f"--work-tree={hg}", "-c", "user.name=benchmark"]
    commit += ["-c", "user.email=benchmark@localhost"]
    for number in range(20):
        (hg / "notes.txt").write_text(f"Line {number}\n")
        run(*commit, "add", hg / "notes.txt")
        run(*commit, "commit", "--quiet", "-m", f"Change {number}")
        run("hg", "-R", hg, "commit", "-qA", "-u", "benchmark", "-m", f"Change {number}")
    gitweb = Path(shutil.copy("/usr/share/gitweb/gitweb.cgi", scripts))
    # Perl no longer looks for that name in the current folder.
    gitweb.write_text(gitweb.read_text().replace('"gitweb_config.perl"', '"./gitweb_config.perl"'))
    (scripts / "gitweb_config.perl").write_text(f"our $projectroot = '{git.parent}';\n")
