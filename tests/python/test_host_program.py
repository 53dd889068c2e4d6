"""What foregate.serve and foregate.Server do to the program that calls them."""

import signal
import subprocess
import sys
from textwrap import dedent

import pytest

from harness.gateway import CHECKOUT
from harness.waiting import LIMIT

PREAMBLE = f"""
import atexit, os, signal, socket, sys, threading, time
from urllib.request import ProxyHandler, build_opener
import foregate

ANY_PORT = "127.0.0.1:0"
POOL = foregate.Route("/pool", pool=["{CHECKOUT}/examples/fastcgi/counter.pl"], processes=1)
SCRIPTS = foregate.Route("/cgi", cgi="{CHECKOUT}/examples/cgi/cgi-bin")

def app(environ, start_response):
    start_response("200 OK", [])
    return [b"%d" % os.getpid()]

def get(url):
    return build_opener(ProxyHandler({{}})).open(url).read().decode()
"""


@pytest.fixture
def program(write):
    return lambda source: (sys.executable, write("host.py", PREAMBLE + dedent(source)))


@pytest.fixture
def run(program, tmp_path):
    """Returns the exit status and the output."""

    def run_program(source):
        done = subprocess.run(
            program(source), cwd=tmp_path, stdout=subprocess.PIPE, text=True, timeout=LIMIT
        )
        return done.returncode, done.stdout

    return run_program


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGQUIT])
def test_serve_blocks_until_a_signal_and_then_returns(serve, program, number):
    source = """
        atexit.register(print, "at exit")
        print("before")
        foregate.serve(app, bind=ANY_PORT, workers=2, threads=8)
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            print("after")
    """
    server = serve(command=program(source), bind=None)
    assert int(server.get().text) in server.workers()
    assert "with 2 workers" in server.log
    assert "up to 8 threads" in server.log
    assert server.stop(number) == 0
    lines = [line for line in server.log.splitlines() if "info: " not in line]
    assert lines == ["before", "after", "at exit"]


def test_serve_takes_routes(serve, program):
    source = "foregate.serve([POOL, SCRIPTS, foregate.Route(app=app)], bind=ANY_PORT)"
    server = serve(command=program(source), bind=None)
    assert server.get("/pool").text.startswith("Hello from FastCGI")
    assert server.get("/cgi/hello.sh").text.startswith("Hello from CGI")
    assert [int(server.get().text)] == server.workers()


def test_serve_raises_when_it_cannot_start(run):
    source = """
        taken = socket.create_server(("127.0.0.1", 0))
        address = "%s:%d" % taken.getsockname()
        for target, bind in [(app, "nonsense"), (app, address), ("absent", ANY_PORT)]:
            try:
                foregate.serve(target, bind=bind)
            except Exception as error:
                print(type(error).__name__)
    """
    assert run(source) == (0, "SettingError\nRuntimeError\nRuntimeError\n")


def test_a_server_leaves_signals_as_they_are(run):
    source = """
        def signals():
            lines = open("/proc/self/status").read().splitlines()
            return [line for line in lines if line.startswith(("SigBlk", "SigIgn", "SigCgt"))]

        threading.Thread().start()  # The C library takes signals of its own with the first.
        before = signals()
        with foregate.Server([POOL, SCRIPTS], app=app, bind=ANY_PORT) as server:
            for path in ("/", "/pool", "/cgi/hello.sh"):
                get(server.url + path)
            print(signals() == before)
            try:
                os.kill(os.getpid(), signal.SIGINT)
                time.sleep(100)
            except KeyboardInterrupt:
                print(get(server.url) == str(os.getpid()))
    """
    assert run(source) == (0, "True\nTrue\n")


def test_the_interpreter_may_exit_without_stop(run, tmp_path):
    source = """
        foregate.Server(app)
        server = foregate.Server([POOL], app=app, bind=[ANY_PORT, "unix:s"]).start()
        get(server.url)
        print(get(server.url + "/pool").split(",")[0])
        sys.exit(7)
    """
    assert run(source) == (7, "Hello from FastCGI\n")
    assert not (tmp_path / "s").exists()


def test_the_interpreter_may_exit_while_views_are_stuck(run):
    source = """
        entered = threading.Semaphore(0)

        def stick(*_):
            entered.release()
            while True:
                time.sleep(0.001)

        class StuckClose(list):
            close = read = stick

        def stuck(environ, start_response):
            start_response("200 OK", [])
            match environ["PATH_INFO"]:
                case "/call": stick()
                case "/next": return map(stick, [1])
                case "/close": return StuckClose()
                case "/read": return environ["wsgi.file_wrapper"](StuckClose())

        class SlowExit:
            def __del__(self, sleep=time.sleep):
                sleep(0.2)

        sys.slow_exit = SlowExit()  # The views wake while Python is taking itself apart.
        server = foregate.Server(stuck, bind="unix:s", graceful_timeout=0.1).start()
        clients = []
        for path in (b"/call", b"/next", b"/close", b"/read"):
            clients.append(socket.socket(socket.AF_UNIX))
            clients[-1].connect("s")
            clients[-1].sendall(b"GET %s HTTP/1.0\\r\\n\\r\\n" % path)
            entered.acquire()
        sys.exit(7)
    """
    assert run(source) == (7, "")


def test_a_fork_that_exits_leaves_its_parents_server_alone(run):
    source = """
        with foregate.Server([POOL], app=app, bind=[ANY_PORT, "unix:s"]) as server:
            get(server.url)
            first = get(server.url + "/pool")
            if os.fork() == 0:
                signal.alarm(20)
                sys.exit(5)
            print(os.waitstatus_to_exitcode(os.wait()[1]), os.path.exists("s"))
            print(get(server.url + "/pool") == first.replace("request 1 ", "request 2 "))
    """
    assert run(source) == (0, "5 True\nTrue\n")
