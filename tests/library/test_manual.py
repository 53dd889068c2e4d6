"""The code in docs/library.md builds, and does what the page says."""

import re
import shutil
import subprocess

import pytest

from harness.client import Connection
from harness.gateway import CHECKOUT
from harness.waiting import LIMIT
from library.projects import allow_for_builds, locked

pytestmark = allow_for_builds

PAGE = (CHECKOUT / "docs/library.md").read_text()
EMBED = CHECKOUT / "examples/cpp/embed"
HEADERS = [name for name in re.findall(r"\| `(foregate/\S+)` \|", PAGE) if "wsgi" not in name]


def blocks(language):
    return re.findall(rf"```{re.escape(language)}\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture
def build_source(build, workshop):
    """Builds files with the page's CMakeLists.txt."""

    def build_files(name, files):
        folder = workshop / "sources" / name
        (project,) = blocks("cmake")
        files["CMakeLists.txt"] = project.replace("hello.cpp", " ".join(files)).replace(
            "hello", name
        )
        with locked(workshop / f"{name}-sources.lock"):
            folder.mkdir(parents=True, exist_ok=True)
            for file, text in files.items():
                (folder / file).write_text(text)
            return build(folder)

    return build_files


def test_the_first_program_says_hello(serve, build_source):
    program = build_source("first", {"main.cpp": blocks("cpp")[0]})
    site = serve("127.0.0.1:0", bind=None, command=[program])
    assert site.get().text == "Hello\n"
    assert site.stop() == 0


def test_the_other_snippets_make_one_program(build_source, tmp_path):
    includes = "".join(f"#include <{name}>\n" for name in [*HEADERS, "iostream"])
    source = includes + "using namespace foregate;\n" + "".join(blocks("cpp")[1:])
    program = build_source("snippets", {"main.cpp": source})
    shutil.copytree(EMBED / "cgi-bin", tmp_path / "cgi-bin")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([program], cwd=tmp_path, text=True, **pipes) as process:
        url = process.stdout.readline().strip()

        def ask(*request):
            with Connection(url) as connection:
                return connection.request(*request)

        assert ask("PUT", "/count", b"four").text == "4"
        assert ask("PUT", "/count", bytes(1001)).status == 413
        assert ask("GET", "/count").status == 400
        assert ask("POST", "/shout", b"hey").status == 403
        shouted = ask("POST", "/shout", b"hey", {"X-Key": "sesame"})
        assert (shouted.text, shouted.headers["Cache-Control"]) == ("HEY", "private")
        assert ask("GET", "/cgi-bin/hello.sh").text == "Hello from CGI\n"
        with Connection(url) as connection:
            upgrade = {"Connection": "upgrade", "Upgrade": "mirror"}
            assert connection.request("GET", "/mirror", None, upgrade).status == 101
            connection.send("raw bytes")
            connection.half_close()
            assert connection.read_to_end() == b"raw bytes"
        process.stdin.close()
        assert process.wait(LIMIT) == 0


def test_each_header_compiles_alone(build_source):
    assert len(HEADERS) >= 4
    files = {f"alone{i}.cpp": f"#include <{name}>\n" for i, name in enumerate(HEADERS)}
    build_source("headers", files | {"main.cpp": "int main() {}\n"})


def test_the_embedding_snippet_is_part_of_its_example():
    (snippet,) = blocks("c++")
    assert snippet in (EMBED / "embed.cpp").read_text()
