import contextlib

import pytest

pytest.register_assert_rewrite("adapters.htaccess.comparison")

from adapters.htaccess.apache import Apache  # noqa: E402
from adapters.htaccess.comparison import Pair, site_files  # noqa: E402
from adapters.open_folder import fill, open_folder  # noqa: E402


@pytest.fixture
def folder():
    with open_folder() as path:
        yield path


@pytest.fixture
def both(serve, folder):
    """Serves the files in `names` and `rules` from Apache and from foregate.

    `rules` is the top .htaccess, or maps names to contents. In them, SITE stands for the folder.
    Apache has no front controller, so ours is off unless `flags` say otherwise.
    """
    with contextlib.ExitStack() as stack:

        def start(names, rules, kind="php", prefix="", flags=None):
            site = folder / "site"
            texts = {".htaccess": rules} if isinstance(rules, str) else rules
            texts = {name: text.replace("SITE", str(site)) for name, text in texts.items()}
            fill(site, site_files(names) | texts)
            own_folder = fill(folder / "apache", {"empty/.keep": ""})
            apache = Apache(own_folder, site, kind, prefix)
            stack.callback(apache.close)
            if flags is None:
                flags = ["--front-controller", "", "--processes", 1] if kind == "php" else []
            return Pair(apache, serve(f"--{kind}", f"{prefix or '/'}={site}", *flags), site)

        yield start
