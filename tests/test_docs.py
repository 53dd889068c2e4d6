import re
import runpy

import pytest

from harness.gateway import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def test_the_settings_reference_is_current():
    script = runpy.run_path(str(CHECKOUT / "docs/make_settings.py"))
    page = script["PAGE"].read_text()
    assert "| `max_body` | size | 1 GiB |" in page
    assert script["render"](page) == page, "run docs/make_settings.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^):#]+)[)#]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
