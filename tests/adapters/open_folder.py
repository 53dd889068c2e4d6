"""Folders that, unlike tmp_path, any user can reach."""

import contextlib
import tempfile
import textwrap
from pathlib import Path


@contextlib.contextmanager
def open_folder():
    with tempfile.TemporaryDirectory(prefix="foregate-test-") as name:
        Path(name).chmod(0o755)
        yield Path(name).resolve()


def fill(folder, files):
    """Text is dedented, a #! line sets the run bit, and a Path makes a link."""
    for name, content in files.items():
        path = folder / name
        for parent in reversed(path.parents):
            if not parent.exists():
                parent.mkdir()
                parent.chmod(0o755)
        if isinstance(content, Path):
            path.symlink_to(content)
            continue
        path.write_text(textwrap.dedent(content).lstrip("\n"))
        path.chmod(0o755 if content.startswith("#!") else 0o644)
    return folder
