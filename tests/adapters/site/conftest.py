import pytest


@pytest.fixture
def static(serve, tmp_path):
    """Starts a gateway for the files in `site/`."""
    (tmp_path / "site").mkdir(exist_ok=True)
    return lambda *arguments: serve("--static", "site", *arguments)
