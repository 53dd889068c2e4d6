"""What find_package(foregate) says and finds."""

import shutil

import pytest

from library.projects import allow_for_builds, build_project, configure_project

pytestmark = allow_for_builds


@pytest.fixture
def project(write):
    def write_project(*lines):
        start = ["cmake_minimum_required(VERSION 3.25)", "project(user LANGUAGES CXX)"]
        return write("user/CMakeLists.txt", "\n".join([*start, *lines])).parent

    return write_project


@pytest.fixture
def without_python(prefix, tmp_path):
    """The install, moved, and less what FOREGATE_PYTHON adds."""
    python = shutil.ignore_patterns(
        "foregate-python*", "libforegate_python.a", "libforegate_wsgi.a"
    )
    return shutil.copytree(prefix, tmp_path / "moved", ignore=python)


@pytest.mark.parametrize("component", ["python", "perl"])
def test_a_missing_component_names_the_mend(project, without_python, component):
    folder = project(f"find_package(foregate REQUIRED COMPONENTS {component})")
    output = " ".join(configure_project(folder, without_python, status=1).split())
    assert f"This install has no component {component}." in output
    assert "needs FOREGATE_PYTHON=ON" in output


def test_a_moved_install_can_be_found_twice_and_python_may_be_optional(
    project, write, without_python
):
    write(
        "user/main.cpp",
        """
        #include <foregate/gateway/log.hpp>
        int main() { foregate::log::info("linked"); }
        """,
    )
    folder = project(
        "find_package(foregate 0.1 REQUIRED)",
        "find_package(foregate REQUIRED OPTIONAL_COMPONENTS python)",
        "if(foregate_python_FOUND OR TARGET foregate::python)",
        '    message(FATAL_ERROR "it claims to have Python")',
        "endif()",
        "add_executable(user main.cpp)",
        "target_link_libraries(user PRIVATE foregate::foregate)",
    )
    build_project(folder, without_python)
