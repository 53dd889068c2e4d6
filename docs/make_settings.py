"""Rewrites the tables in settings.md from the installed foregate's own declarations."""

import re
from pathlib import Path

from foregate.settings import BACKENDS, SETTINGS, Setting

PAGE = Path(__file__).with_name("settings.md")


def cell(text: str) -> str:
    return text.replace("*", r"\*")


def row(setting: Setting) -> str:
    meaning = setting.help
    if setting.scope == "backend":
        takers = (f"`{name}`" for name, backend in BACKENDS.items() if backend.takes(setting))
        meaning = f"{', '.join(takers)}: {meaning}"
    default = cell(setting.describe_default())
    return f"| `{setting.name}` | {setting.kind} | {default} | {cell(meaning)} |\n"


def settings_table(*scopes: str) -> str:
    rows = (row(setting) for setting in SETTINGS.values() if setting.scope in scopes)
    return "| Setting | Kind | Default | Meaning |\n|---|---|---|---|\n" + "".join(rows)


def render(page: str) -> str:
    """Replaces the table under each of three headings."""
    backends = (f"| `{name}` | {backend.help} |\n" for name, backend in BACKENDS.items())
    tables = {
        "Backends": "| Key | Target |\n|---|---|\n" + "".join(backends),
        "Route settings": settings_table("route", "backend"),
        "Server settings": settings_table("server"),
    }
    pattern = rf"(## ({'|'.join(tables)})\n[^|]*)(?:\|.*\n)+"
    return re.sub(pattern, lambda match: match[1] + tables[match[2]], page)


if __name__ == "__main__":
    PAGE.write_text(render(PAGE.read_text()))
