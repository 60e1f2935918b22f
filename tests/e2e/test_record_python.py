"""--recorder py-spy, with the real py-spy."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from harness import PROGRAMS, run, share
from recording import folded, myself, ordinary_user, root, running, with_perf
from tmux import python_thread, with_py_spy

WORKERS = (sys.executable, "-S", PROGRAMS / "workers.py")
MAIN, SLEEPY = python_thread("MainThread"), python_thread("sleepy:one")


def record(*arguments, **options):
    options.setdefault("env", with_py_spy())
    return run("cflame", "--recorder", "py-spy", "-o", "out.folded", *arguments, **options)


@pytest.fixture
def python():
    with running(myself(), *WORKERS, 100) as process:
        yield process.pid


def frames():
    return {frame for stack in folded() for frame in stack}


def test_a_command_keeps_its_output_and_status():
    script = '"$@"; sleep 3; exit 7'
    result = record("--subprocesses", "sh", "-c", script, "sh", *WORKERS, 3, status=7)
    assert result.stdout == "ready\n" and "partial" not in result.stderr
    assert (MAIN, "<module> (workers.py)", "crunch (workers.py)") in folded()
    assert re.search(r"samples, covering [\d.]+% of", result.stderr)


def test_attaching_with_lines_and_threads(python):
    result = record("--pid", python, "-d", 0.5, "--lines", "--group-by", "thread")
    assert share(folded(), f"{MAIN}-{python}/{python}", "crunch:workers.py:11") > 50
    samples = int(re.search(r"(\d+) samples", result.stderr)[1])
    assert sum(folded().values()) == samples * 10_000_000
    os.kill(python, 0)


def test_idle_and_gil(python):
    record("--pid", python, "-d", 0.5, "--idle")
    assert share(folded(), SLEEPY, "doze (workers.py)") == 50
    record("--pid", python, "-d", 0.5, "--idle", "--gil")
    assert "crunch (workers.py)" in frames() and "doze (workers.py)" not in frames()


def test_native_frames(python):
    record("--pid", python, "-d", 1, "--native")
    assert "crunch (workers.py)" in frames()
    assert any(".py" not in frame for frame in frames() - {MAIN, SLEEPY})
    assert not any(frame.startswith("0x") for frame in frames())


def test_subprocesses_show_no_arguments():
    options = ("--subprocesses", "--group-by", "process", "--idle", "--save-raw", "raw")
    record(*options, *WORKERS, 3, "child")
    children = {stack[0] for stack in folded() if "in_child (workers.py)" in stack}
    parents = {stack[0] for stack in folded() if "run (subprocess.py)" in stack}
    assert children and parents and not children & parents
    assert not re.search("secret|argument|more", " ".join(frames()))
    again = run("cflame-collapse", "raw").stdout
    assert "in_child" in again
    assert not re.search("secret|argument|more", again + Path("raw").read_text())


def test_several_processes(python):
    with running(myself(), *WORKERS, 100) as other:
        record("--pid", f"{python},{other.pid}", "-d", 0.5, "--group-by", "process")
    assert {f"{MAIN}-{python}", f"{MAIN}-{other.pid}"} <= frames()


def test_what_cannot_work_is_named():
    with running(myself(), "sh", "-c", "echo ready; exec sleep 100") as process:
        assert "found no CPython" in record("--pid", process.pid, status=125).stderr
    missing = record("/bin/true", status=125, env={"PATH": "/nonexistent"})
    assert "pip install py-spy" in missing.stderr
    assert "--recorder py-spy" in run("cflame", "--gil", "true", status=125).stderr


@with_perf
def test_perf_suggests_it():
    result = run("cflame", "-o", "out.folded", "/usr/bin/python3", "-c", "sum(range(10_000_000))")
    assert "--recorder py-spy" in result.stderr


def test_root_without_the_right_to_trace_is_told_so():
    """As in a container. py-spy gives the reason only among the causes of its error."""
    root()
    with running(ordinary_user(), "sh", "-c", "echo ready; exec sleep 100") as process:
        command = myself().command("--recorder", "py-spy", "--pid", process.pid)
        result = subprocess.run(["setpriv", "--bounding-set", "-sys_ptrace", *command],
                                env=with_py_spy(), capture_output=True, text=True)
    assert result.returncode == 125 and "SYS_PTRACE" in result.stderr, result.stderr
