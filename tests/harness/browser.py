"""Debian's Chromium, without a display."""

import shutil

from selenium import webdriver

FLAGS = (
    "--headless=new",
    "--no-sandbox",  # It cannot start in a container. Tests load only their own pages.
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--window-size=800,600",
)


def _find(program, package):
    path = shutil.which(program)
    assert path, f"{program} is missing; install the Debian package {package}"
    return path


def open_browser():
    """Use it in a `with` block. Given both paths, selenium downloads nothing."""
    options = webdriver.ChromeOptions()
    options.binary_location = _find("chromium", "chromium")
    for flag in FLAGS:
        options.add_argument(flag)
    service = webdriver.ChromeService(_find("chromedriver", "chromium-driver"))
    return webdriver.Chrome(options=options, service=service)
