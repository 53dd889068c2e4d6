"""Apps in the command's worker processes."""

import os
import random
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from textwrap import dedent

import pytest

from harness.processes import is_running
from harness.waiting import LIMIT, wait_for

FRAME = """
import atexit, gc, multiprocessing, os, signal, subprocess, sys, threading, time

def application(environ, start_response):
    start_response("200 OK", [])
    answer = view(environ)
    return [answer.encode()] if isinstance(answer, str) else answer
"""


@pytest.fixture
def serve_view(serve, write):
    """`source` defines `view(environ)`, which returns a text or a body."""

    def start(source, *arguments):
        write("shop.py", FRAME + dedent(source))
        return serve("shop", *arguments)

    return start


@pytest.fixture(params=[1, 4], ids=["main thread", "own threads"])
def threads(request):
    return f"--threads={request.param}"


def app_threads(pid):
    return [p.read_text() for p in Path(f"/proc/{pid}/task").glob("*/comm")].count("foregate-app\n")


def test_with_one_thread_the_app_runs_on_the_main_thread(serve_view):
    source = """
        def view(environ):
            signal.signal(signal.SIGALRM, signal.SIG_IGN)
            is_main = threading.current_thread() is threading.main_thread()
            return f"{is_main} {threading.get_native_id()} {environ['wsgi.multithread']}"
    """
    server = serve_view(source, "--threads", 1)
    [worker] = server.workers()
    assert server.get().text == f"True {worker} False"
    assert app_threads(worker) == 0
    assert "(1 thread)" in server.log


def test_threads_start_on_demand(serve_view):
    server = serve_view("def view(environ): return 'done'")
    [worker] = server.workers()
    assert "(up to 16 threads)" in server.log
    assert app_threads(worker) == 0
    assert server.get().text == "done"
    assert app_threads(worker) == 1


def test_an_endless_iterator_written_in_c_does_not_stall_the_others(serve_view):
    source = """
        import itertools

        def view(environ):
            if environ["PATH_INFO"] == "/other":
                return "served"
            return itertools.chain([b"begun"], itertools.repeat(b""))
    """
    server = serve_view(source)
    with server.connect() as connection:
        connection.send_request("GET", "/")
        connection.read_head()
        assert server.get("/other").text == "served"


def test_background_threads_run_while_the_server_idles(serve_view, write, threads):
    source = """
        def watch(name):
            while not os.path.exists("cue"):
                time.sleep(0.01)
            os.write(2, b"saw the cue, from the %s\\n" % name)

        threading.Thread(target=watch, args=[b"import"]).start()

        def view(environ):
            threading.Thread(target=watch, args=[b"view"]).start()
            return "started"
    """
    server = serve_view(source, threads)
    assert server.get().text == "started"
    write("cue", "")
    server.wait_for_log("from the import")
    server.wait_for_log("from the view")


def test_the_apps_signal_handlers_run_while_the_server_idles(serve_view, threads):
    source = """
        signal.signal(signal.SIGUSR2, lambda *_: 1 / 0)
        def view(environ): return "well"
    """
    server = serve_view(source, threads)
    [worker] = server.workers()
    wait_for(lambda: os.kill(worker, signal.SIGUSR2) or "a signal handler failed" in server.log)
    assert "ZeroDivisionError" in server.log


def test_a_subprocess_has_its_status_and_signals_and_no_socket(serve_view, threads):
    source = """
        def view(environ):
            script = "ls -l /proc/$$/fd; grep SigBlk /proc/self/status; exit 7"
            done = subprocess.run(["sh", "-c", script], capture_output=True, close_fds=False)
            sleeper = subprocess.Popen(["sleep", "60"])
            sleeper.terminate()
            return f"{done.returncode} {sleeper.wait()} {os.system('exit 1')} {done.stdout}"
    """
    text = serve_view(source, threads).post("/", bytes(1_000_000)).text
    assert text.startswith("7 -15 256 ")
    assert "SigBlk:\\t0000000000000000" in text
    assert text.count(" -> ") == 3
    assert "socket:" not in text


def test_ending_a_forked_child_leaves_the_worker_serving(serve_view, threads):
    source = """
        def view(environ):
            context = multiprocessing.get_context("fork")
            with context.Pool(1) as pool:
                return f"{os.getpid()} {pool.apply(abs, [-3])}"
    """
    server = serve_view(source, threads)
    assert [server.get().text for _ in range(2)] == [f"{server.workers()[0]} 3"] * 2


def test_wsgi_errors_is_the_log(serve_view):
    source = """
        def view(environ):
            errors = environ["wsgi.errors"]
            errors.write("one ")
            errors.writelines(["two ", "three\\n"])
            errors.flush()
            return ""
    """
    server = serve_view(source)
    server.get()
    assert "one two three\n" in server.log


def test_term_lets_a_view_finish_and_then_runs_atexit(serve_view, write, threads):
    source = """
        atexit.register(print, "cleaned up")

        def view(environ):
            yield b"begun "
            while not os.path.exists("cue"):
                time.sleep(0.01)
            yield b"finished"
    """
    server = serve_view(source, threads)
    with server.connect() as connection:
        connection.send_request("GET", "/")
        response = connection.read_head()
        server.process.terminate()
        server.wait_for_log("finishing the requests")
        write("cue", "")
        assert response.read() == b"begun finished"
    assert server.process.wait(LIMIT) == 0
    assert server.log.count("cleaned up") == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_stuck_view_does_not_keep_the_server_from_ending(serve_view, threads, number):
    source = """
        def view(environ):
            yield b"begun"
            time.sleep(100)
    """
    server = serve_view(source, threads, "--graceful-timeout", 0.1)
    [worker] = server.workers()
    with server.connect() as connection:
        connection.send_request("GET", "/")
        connection.read_head()
        assert server.stop(number) == 0
    wait_for(lambda: not is_running(worker))


@pytest.mark.parametrize(
    "flags",
    [
        "--io-threads=2",
        "--io-threads=2 --threads=1",
        "--io-threads=2 --threads=3 --stream-body",
        "--workers=2",
    ],
)
def test_under_load_every_client_gets_its_own_answer(serve_view, flags):
    source = """
        def view(environ):
            tag, body = environ["QUERY_STRING"], environ["wsgi.input"].read()
            if tag.endswith("00"):
                time.sleep(0.003)
            pieces = [f"{environ['wsgi.multiprocess']} {tag} {environ['HTTP_TAG']} ".encode(), body]
            return iter(pieces) if len(body) % 2 else pieces
    """
    server = serve_view(source, *flags.split())

    def converse(client):
        chance = random.Random(client)
        with server.connect() as connection:
            for number in range(120):
                tag = f"{client}-{chance.randrange(1000)}"
                body = chance.randbytes(chance.randrange(600_000 if number % 40 == 0 else 300))
                response = connection.request("POST", f"/?{tag}", body, {"Tag": tag})
                assert response.body == f"{'workers' in flags} {tag} {tag} ".encode() + body

    with ThreadPoolExecutor(16) as clients:
        list(clients.map(converse, range(16)))
    assert "error" not in server.log


@pytest.mark.parametrize("flag", ["--no-stream-body", "--stream-body"])
def test_requests_leave_no_objects_or_descriptors_behind(serve_view, flag):
    source = """
        SHARED = b"shared"

        def view(environ):
            match environ["PATH_INFO"]:
                case "/count":
                    gc.collect()
                    sys._clear_type_cache()
                    counts = [sys.getrefcount(thing) for thing in (SHARED, None, sys.stderr)]
                    return " ".join(map(str, [sys.getallocatedblocks(), *counts]))
                case "/list":
                    return [SHARED, bytearray(3)]
                case "/echo":
                    environ["cycle"] = environ
                    return iter([SHARED, environ["wsgi.input"].read()])
                case "/file":
                    return environ["wsgi.file_wrapper"](open(__file__, "rb"))
                case "/endless":
                    return iter(lambda: SHARED, None)
                case "/wrong":
                    return [None]
            raise LookupError(SHARED)
    """
    server = serve_view(source, "--threads=1", flag)
    descriptors = Path(f"/proc/{server.workers()[0]}/fd")
    at_rest = len(os.listdir(descriptors))

    def count_after(rounds):
        with server.connect() as connection:
            for number in range(rounds):
                for path in ("/list", "/file", "/wrong", "/fail"):
                    connection.request("GET", path, headers={"Tag": number})
                connection.request("POST", "/echo", bytes(300_000 if number % 10 == 0 else 30))
                with server.connect() as leaver:
                    leaver.send_request("GET", "/endless")
                    leaver.read_head()
                    leaver.reset()
        wait_for(lambda: len(os.listdir(descriptors)) == at_rest, "the descriptors to close")
        return [int(count) for count in server.get("/count").text.split()]

    before, after = count_after(30), count_after(150)
    assert all(abs(late - early) < 75 for early, late in zip(before, after, strict=True))
