import contextlib
import textwrap

import pytest

pytest.register_assert_rewrite("harness")

from harness.gateway import Gateway  # noqa: E402


@pytest.fixture
def serve(tmp_path):
    """Starts gateways in the test's own folder, and stops them after it."""
    with contextlib.ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(
            Gateway(*arguments, **{"cwd": tmp_path, **options})
        )


@pytest.fixture
def write(tmp_path):
    """Makes a file in the test's own folder. Text is dedented, and a #! line sets the run bit."""

    def write_file(name, content, mode=None):
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(mode or (0o755 if content.startswith(b"#!") else 0o644))
        return path

    return write_file
