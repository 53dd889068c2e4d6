import json

import pytest

from adapters.open_folder import fill
from adapters.php.scripts import REPORT
from adapters.real_programs import installed


@pytest.fixture
def site(tmp_path):
    """Adds files to a site that has an index.php, and returns its folder."""
    return lambda files={}: fill(tmp_path / "site", {"index.php": REPORT} | files)


@pytest.fixture
def only_php_cgi(tmp_path):
    """An environment whose PATH has php-cgi and no php-fpm."""
    fill(tmp_path, {"programs/php-cgi": installed("/usr/bin/php-cgi", "php-cgi")})
    return {"PATH": str(tmp_path / "programs")}


@pytest.fixture(params=["fpm-fcgi", "cgi-fcgi"])
def sapi(request):
    return request.param


@pytest.fixture
def php(serve, site, sapi, only_php_cgi):
    """Serves a site, once with php-fpm and once with php-cgi."""
    installed("/usr/sbin/php-fpm*", "php-fpm")
    env = only_php_cgi if sapi == "cgi-fcgi" else None
    return lambda files={}, *flags: serve("--php", site(files), "--processes", 2, *flags, env=env)


@pytest.fixture
def report():
    """What REPORT says for a target."""

    def get(gateway, target="/", headers=None):
        response = gateway.get(target, headers)
        assert response.status == 200, response.text
        return json.loads(response.text)

    return get
