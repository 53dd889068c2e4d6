"""wsgi::Interpreter under run() and under start(), through probe/."""

import os
from pathlib import Path

import pytest

from library.projects import WITH_OUR_PYTHON, allow_for_builds, run

pytestmark = allow_for_builds

each_kind = pytest.mark.parametrize("kind", ["callback", "blocking"])


@pytest.fixture
def program(build):
    return build(Path(__file__).with_name("probe"))


@pytest.fixture(params=["run", "start"])
def mode(request):
    return request.param


@pytest.fixture
def site(serve, program, mode):
    arguments = (mode, "app:application", program.parents[1])
    site = serve(*arguments, bind=None, command=[program], env=WITH_OUR_PYTHON)
    yield site
    assert site.stop() == 0


def count_at_exit(site, text):
    assert site.stop() == 0
    return site.log.count(text)


@each_kind
def test_python_dispatches_to_cpp_and_hears_the_end_on_its_own_thread(site, kind):
    assert site.post(f"/send?/{kind}/repeat", b"this").text == "C++ was sent this"
    assert count_at_exit(site, "Python heard the end on foregate-app") == 1


@each_kind
def test_cpp_dispatches_to_python(site, kind):
    assert site.post(f"/{kind}/send?/repeat", b"this").text == "Python was sent this"
    assert count_at_exit(site, f"C++ heard /{kind}/send") == 1


@each_kind
def test_python_goes_on_with_a_context_of_cpps(site, kind):
    assert site.get(f"/{kind}/send?/end").text == "Python ended it"
    assert count_at_exit(site, "Python heard the end on foregate-app") == 1
    assert site.log.count("C++ heard") == 1


@each_kind
def test_a_python_listener_answers_a_timeout_of_cpps(site, kind):
    assert site.post(f"/send?/{kind}/time-out", b"this").text == "Python was sent this"
    assert count_at_exit(site, "Python heard the end on foregate-app") == 1


@each_kind
def test_python_hears_that_the_client_of_a_cpp_context_has_left(site, kind):
    with site.connect() as connection:
        connection.send_request("GET", f"/{kind}/send?/park")
        assert connection.read_head().status == 200
    site.wait_for_log("an error on foregate-app(?s:.*)the end on foregate-app")


def test_the_interpreter_ends_cleanly(site, mode):
    assert site.post("/repeat", b"this").text == "Python was asked this"
    assert len(site.workers()) == (1 if mode == "run" else 0)
    assert count_at_exit(site, "Python's exit functions ran") == 1
    assert "error" not in site.log.lower()


@pytest.mark.parametrize(
    ("app", "cause"),
    [
        ("absent:app", "ModuleNotFoundError: No module named 'absent'"),
        ("broken:app", "ValueError: half deployed"),
        ("os:absent", "AttributeError: module 'os' has no attribute 'absent'"),
        ("os", "TypeError: it cannot be called; write module:attr"),
    ],
)
def test_an_app_that_cannot_be_imported_ends_the_start(program, write, tmp_path, mode, app, cause):
    write("broken.py", "raise ValueError('half deployed')")
    status = 4 if mode == "run" else 1
    output = run(program, mode, app, status=status, cwd=tmp_path, env=os.environ | WITH_OUR_PYTHON)
    assert f"cannot load {app}" in output
    assert cause in output
    assert (f"main caught: cannot load {app}: {cause}\n" in output) == (mode == "start")
