import contextlib
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from adapters.fastcgi.php_fpm import PhpFpm
from adapters.real_programs import installed
from harness.waiting import wait_for

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """worker.c, compiled."""
    installed("/usr/include/fcgiapp.h", "libfcgi-dev")
    path = tmp_path_factory.mktemp("libfcgi") / "worker.fcgi"
    subprocess.check_call(
        [installed("/usr/bin/gcc", "gcc"), HERE / "worker.c", "-o", path, "-lfcgi"]
    )
    return path


@pytest.fixture
def pool(serve, program):
    return lambda processes, *flags: serve("--pool", program, "--processes", processes, *flags)


@pytest.fixture
def page(tmp_path):
    """The flags that name page.php, which runs in the test's own folder."""
    return "-e", f"SCRIPT_FILENAME={shutil.copy(HERE / 'page.php', tmp_path)}"


@pytest.fixture
def fpm(tmp_path_factory):
    """Starts php-fpm servers, and stops them after the test."""
    with contextlib.ExitStack() as stack:

        def start(**options):
            server = PhpFpm(tmp_path_factory.mktemp("fpm"), **options)
            stack.callback(server.close)
            server.start()
            return server

        yield start


@pytest.fixture
def runs(tmp_path):
    """The paths that workers have begun to serve, in order."""
    (tmp_path / "runs").touch()
    return lambda: (tmp_path / "runs").read_text().split()


@pytest.fixture
def holding(runs, write):
    """Within it one more worker is busy with a request, which must succeed afterwards."""

    @contextlib.contextmanager
    def hold(gateway):
        before = runs().count("/hold")
        with gateway.connect() as client:
            client.send_request("GET", "/hold")
            wait_for(lambda: runs().count("/hold") > before, "a worker to take the request")
            yield
            write("go", "")
            assert client.read_response().status == 200

    return hold


@pytest.fixture
def post_many(runs):
    """Sends POSTs from several clients at once. Each must be echoed, and run exactly once."""

    def send(gateway, count):
        paths = [f"/{number}" for number in range(count)]
        bodies = [path.encode() * (9000 if n % 10 == 0 else 1) for n, path in enumerate(paths)]
        with ThreadPoolExecutor(8) as clients:
            responses = list(clients.map(gateway.post, paths, bodies))
        assert [response.status for response in responses] == [200] * count
        assert [response.body for response in responses] == bodies
        assert sorted(runs()) == sorted(paths)
        return {response.headers["X-Pid"] for response in responses}

    return send


@pytest.fixture(params=["", "--workers 2", "--io-threads 2"], ids=["plain", "workers", "loops"])
def layout(request):
    return request.param.split()
