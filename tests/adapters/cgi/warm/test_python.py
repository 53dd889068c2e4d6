"""A Python script sees and does the same, warm and cold."""

import re

import pytest


@pytest.mark.parametrize("flags", ["", " -I", " -u", " -OO", " -Werror", " -Es"])
def test_it_starts_as_the_main_program(twins, python, flags):
    python(
        """
        import json, signal, __main__
        print(sorted(globals()), __name__, __file__, __spec__, __main__.json, type(__loader__))
        print(sys.argv, sys.orig_argv, sys.path, sys.flags, sys.warnoptions, os.getcwd(), __debug__)
        print(sys.stdin, sys.stdout, sys.stdout.write_through, sys.exc_info(), len(sys.meta_path))
        print(os.listdir("/proc/self/fd"), os.getpgrp() == os.getpid())
        print([line for line in open("/proc/self/status") if line[:6] in "SigBlk SigIgn SigCgt"])
        print(sorted(sys.modules))
        """,
        first_line=f"#!/usr/bin/python3{flags}",
    )
    both = twins()
    both.warm_up("/s", "json signal")
    assert "['0', '1', '2', '3'] True" in both.same("/s")


def test_nothing_passes_from_one_request_to_the_next(twins, python):
    python(
        """
        import json, subprocess
        print(getattr(json, "mark", None), os.environ.get("HTTP_X_SECRET"), os.getenv("MINE"))
        print(subprocess.getoutput("echo $HTTP_X_SECRET"), os.getcwd())
        json.mark = os.environ["MINE"] = "left"
        os.chdir("/")
        """
    )
    both = twins()
    both.warm.get("/s", {"X-Secret": "first"})
    both.warm_up("/s", "json subprocess")
    assert both.same("/s", headers={"X-Secret": "a=b"}).startswith("None a=b None\na=b ")
    assert both.same("/s").startswith("None None None\n ")


def test_seeds_and_clocks_are_fresh(twins, python):
    python(
        """
        import time
        began = time.time()
        import logging, random
        record = logging.makeLogRecord({})
        print(random.random(), record.relativeCreated <= (time.time() - began) * 1000)
        """
    )
    both = twins()
    both.warm_up("/s", "random logging")
    answers = {both.get_warm("/s") for _ in range(5)}
    assert [answer.split()[1] for answer in answers] == ["True"] * 5


@pytest.mark.parametrize("flags", [[], ["--stream-body"]], ids=["spooled", "streamed"])
def test_stdin_is_the_body(twins, python, flags):
    python("print(sys.stdin, sys.stdin.seekable(), sys.stdin.buffer.seekable(), [*sys.stdin])")
    both = twins(*flags)
    both.warm_up("/s")
    assert r"['a\r\n', 'b']" in both.same("/s", b"a\r\nb")


def test_a_module_is_out_of_sight_until_it_is_imported(twins, python):
    python(
        """
        import urllib
        if not os.environ["QUERY_STRING"]:
            import json, urllib.parse
        print(sorted(sys.modules), hasattr(urllib, "parse"))
        """
    )
    both = twins()
    both.warm_up("/s", "json urllib.parse")
    assert both.same("/s").endswith("True\n")
    assert "json" not in both.same("/s?without")


def test_a_preloaded_module_is_not_run_again_unless_asked(twins, python):
    python(
        """
        ran = []
        sys.addaudithook(lambda event, details: event == "exec" and ran.append(details[0]))
        import json
        print(len(ran), json.dumps([1]))
        first = sys.modules.pop("json")
        import json
        print(json is first)
        """
    )
    both = twins()
    both.warm_up("/s", "json")
    assert both.get_warm("/s") == "0 [1]\nFalse\n"


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("value = os.environ.get('QUERY_STRING')", "reads QUERY_STRING"),
        ("value = dict(os.environ).get('QUERY_STRING')", "reads the environment"),
        ("value = sys.stdin.read()", "uses sys.stdin"),
        ("value = sys.argv[0]", "uses sys.argv"),
        ("pid = os.getpid()\ndef value(): return pid == os.getpid()", "calls getpid"),
        ("import time; value = time.time() > sys.modules['__main__'].began", "calls time"),
        ("import random; value = random.Random() is None", "calls seed"),
        ("file = open(__file__); value = file.read(5)", "calls open"),
        ("import _thread; value = not _thread.start_new_thread(int, ())", "calls start_"),
        ("value = print('loading')", "calls print"),
        ("import atexit; value = atexit.register(print, 'bye') is print", "calls register"),
        ("import json; value = json.dumps = None", "changes json"),
        ("os.environ['MINE'] = value = 'set'", "calls putenv"),
    ],
    ids=lambda value: "" if "value" in value else value,
)
def test_a_library_that_acts_on_import_runs_afresh(twins, python, virtualenv, code, fault):
    first_line, libraries = virtualenv
    (libraries / "eager.py").write_text(f"import os, sys\n{code}\n")
    (libraries / "user.py").write_text("from eager import value\n")
    (libraries / "quiet.py").write_text("")
    python(
        """
        import time
        began = time.time()
        import quiet
        from user import value
        print(value() if callable(value) else value, os.getenv("MINE"))
        """,
        first_line=first_line,
    )
    both = twins()
    both.warm_up("/s", "quiet", refused=f"eager {fault}")
    both.same("/s?query", b"body")


def test_a_library_sees_a_variable_that_the_script_sets_first(twins, python, virtualenv):
    first_line, libraries = virtualenv
    (libraries / "tuned.py").write_text("import os\nmode = os.environ.get('MODE')\n")
    python(
        """
        if os.environ["QUERY_STRING"]:
            os.environ["MODE"] = "set"
        import tuned
        print(tuned.mode)
        """,
        first_line=first_line,
    )
    both = twins("-e", "MODE=given")
    both.warm_up("/s", "tuned")
    assert [both.same("/s"), both.same("/s?set")] == ["given\n", "set\n"]


def test_edits_are_seen_at_once(twins, python, virtualenv, write, tmp_path):
    first_line, libraries = virtualenv
    text = "import library, own, far; print(library.x, own.x, far.x)"
    for path in (libraries / "library.py", "cgi-bin/own.py", "elsewhere/far.py"):
        write(path, "x = 1")
    python(text, first_line=first_line)
    both = twins("-e", f"PYTHONPATH={tmp_path}/elsewhere")
    both.warm_up("/s", "library")
    write("cgi-bin/own.py", "x = 22")
    write("elsewhere/far.py", "x = 33")
    assert both.same("/s") == "1 22 33\n"
    write(libraries / "library.py", "x = 44")
    assert both.warm.get("/s").text == "44 22 33\n"
    both.warm_up("/s", "library")
    write("cgi-bin/library.py", "x = 'shadow'")
    assert both.same("/s") == "shadow 22 33\n"
    python(text.replace("far.x", "__doc__"), first_line=first_line)
    assert both.warm.get("/s").text == "shadow 22 None\n"


ENDINGS = {
    "thread": "import threading; threading.Timer(0.01, print, ['end']).start()",
    "atexit": "import atexit; atexit.register(print, 'end')",
    "destructor": "class A:\n def __del__(self): print(word)\nword = 'end'\na = A()\na.a = a",
    "generator": "def f():\n try: yield\n finally: print('end')\ng = f()\nnext(g)",
    "file": "file = open('/dev/stdout', 'w'); file.write('end\\n')",
    "file in a library": "json.file = open('/dev/stdout', 'w'); json.file.write('end\\n')",
    "stdout": "sys.stdout = type(sys.stdout)(sys.stdout.detach()); print('end')",
    "C's stdout": "import ctypes; ctypes.CDLL(None).puts(b'end')",
    "excepthook": "sys.excepthook = lambda *error: print('end'); 1 / 0",
    "fork": "os.wait() if os.fork() else print('end')",
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_what_is_left_at_the_end_is_done(twins, python, ending):
    python(f"import json\n{ENDINGS[ending]}\n")
    both = twins()
    both.warm_up("/s", "json")
    assert both.same("/s") == "end\n"


@pytest.mark.parametrize(
    "ending", ["sys.exit(259)", "sys.exit('why')", "json.loads('{')", "import json.missing"]
)
def test_a_failure_is_logged_alike(twins, python, ending):
    python(f"import json\nif os.environ['QUERY_STRING']:\n    {ending}\n")
    both = twins()
    both.warm_up("/s", "json")
    both.same("/s?fail")
    for gateway in (both.cold, both.warm):
        gateway.wait_for_log("it exited with status")
        assert gateway.stop() == 0
    cold, warm = (
        re.findall(r"cgi-bin/s: (?!process)(.*)", each.log) for each in vars(both).values()
    )
    assert sorted(warm) == sorted(cold)


def test_env_and_interpreters_name_the_python(twins, python, virtualenv, tmp_path):
    python("print(sys.prefix)", "env", "#!/usr/bin/env python3")
    python("print(sys.prefix, sys.flags.optimize)", "split", "#!/usr/bin/env -S python3 -O -u")
    python("print(sys.prefix)", "plain.py", "")
    both = twins("-e", f"PATH={tmp_path}/v/bin:/usr/bin", "--interpreters", ".py=python3")
    for target in ("/env", "/split", "/plain.py"):
        both.warm_up(target)
        assert both.same(target).startswith(f"{tmp_path}/v")


def test_a_script_whose_start_prints_runs_cold(twins, python):
    python("print(1 is 1)")
    both = twins()
    both.warm.get("/s")
    both.warm.wait_for_log("cgi-bin/s: it runs cold: ")
    assert not both.interpreter(both.warm.get("/s"))
    python("print(True)")
    both.warm_up("/s")
