"""Each allocation, thread and write fails in turn, while recording and pushing."""

import re
import resource
from pathlib import Path

import pytest

from faults import OLD, Keyboard, assert_names_cause, attempt, limited, outcomes, with_faults
from harness import DATA, PROGRAMS, need_linux_build, parse_folded, program, run
from tmux import with_py_spy

pytestmark = with_faults

FAULTS = ["memory", "thread", "full-disk"]


def brief(*flags):
    return [program("shapes.c", "-fno-ipa-icf", *flags), "threads", 1, 30_000]


def static_workload():
    """Quick to name, since libc's debug file is not read."""
    need_linux_build("perf")
    return brief("-static")


def assert_whole(contents):
    result = run("cflame-collapse", input=contents)
    assert b"cut short" not in result.stderr
    return parse_folded(result.stdout.decode())


def assert_sound(outcome, kind, outputs):
    """Nothing is left but the outputs, and any stacks that a message says were saved."""
    if outcome.status != 0:
        assert_names_cause(outcome, kind, 125)
    assert set(outputs) <= outcome.files.keys()
    for name, contents in outcome.files.items():
        assert name in outputs or re.search(rf"stacks are in \S*/{name}", outcome.stderr), name
        if (contents != OLD or outcome.status == 0) and "the graph is empty" not in outcome.stderr:
            assert assert_whole(contents)


@pytest.mark.parametrize("kind", FAULTS)
def test_perf(kind):
    outputs = ["out.svg", "raw"]
    command = ["cflame", "-o", "out.svg", "--save-raw", "raw", "--compression-level", 1]
    for outcome in outcomes([*command, *static_workload()], kind, outputs, step=37):
        assert_sound(outcome, kind, outputs)


def test_a_limit_on_the_size_of_files():
    command = ["cflame", "-o", "out.svg", "--save-raw", "raw", *static_workload()]
    outcome = attempt(command, ["out.svg", "raw"], preexec_fn=limited(resource.RLIMIT_FSIZE, 4096))
    assert outcome.files["out.svg"] == outcome.files["raw"] == OLD
    assert_sound(outcome, "size-limit", ["out.svg", "raw"])


@pytest.mark.parametrize("kind", FAULTS)
def test_preload_and_post_processing(kind):
    command = ["cflame", "--recorder", "preload", "--post-process", "cat", "-o", "out.folded"]
    for outcome in outcomes([*command, *brief()], kind, ["out.folded"], step=41):
        assert_sound(outcome, kind, ["out.folded"])


@pytest.mark.parametrize("kind", ["memory", "thread"])
def test_dtrace(kind, monkeypatch):
    monkeypatch.setenv("DTRACE", str(PROGRAMS / "dtrace"))
    monkeypatch.setenv("DTRACE_REPLAY", str(DATA / "recording" / "streamed.dtrace"))
    monkeypatch.setenv("DTRACE_ARGUMENTS", "/dev/null")
    command = ["cflame", "--recorder", "dtrace", "-o", "out.folded", "sleep", 0.1]
    for outcome in outcomes(command, kind, ["out.folded"], step=29):
        assert_sound(outcome, kind, ["out.folded"])


@pytest.mark.parametrize("kind", ["memory", "thread"])
def test_py_spy(kind, monkeypatch):
    monkeypatch.setenv("PY_SPY", with_py_spy()["PY_SPY"])
    python = ["/usr/bin/python3", "-BS", PROGRAMS / "workers.py", 0.3]
    command = ["cflame", "--recorder", "py-spy", "-o", "out.folded", *python]
    for outcome in outcomes(command, kind, ["out.folded"], step=47):
        assert_sound(outcome, kind, ["out.folded"])


@pytest.mark.parametrize("kind", FAULTS)
def test_windows(kind):
    """The existing file has the windows' name, so they are numbered."""
    command = ["cflame", "--every", "100ms", "-F", 999, "-o", "out.folded", *static_workload()]
    for outcome in outcomes(command, kind, ["out.folded"], step=31):
        if outcome.status != 0:
            assert_names_cause(outcome, kind, 125)
        assert outcome.files.pop("out.folded") == OLD
        assert all(re.fullmatch(r"out_\d+\.folded", name) for name in outcome.files)
        assert outcome.status != 0 or assert_whole(b"".join(outcome.files.values()))


@pytest.mark.parametrize("kind", FAULTS)
def test_the_spool(kind, server):
    """A request in the spool is whole: the next run can send it."""
    spool = Path("spool").resolve()
    command = ["cflame", "--every", "1s", "-F", 999, "--push", server.url, "--spool", spool]
    for outcome in outcomes([*command, *static_workload()], kind, step=151):
        if outcome.status != 0:
            assert_names_cause(outcome, kind, 125)
        assert not outcome.files and not server.refusals
        assert all(path.suffix == ".push" for path in spool.glob("*/*"))
    assert server.parts and not list(spool.glob("*/*"))


def test_pushing_a_file(server):
    command = ["cflame-render", DATA / "svg" / "kiln.perf", "--push", server.url, "-o", "/dev/null"]
    for outcome in outcomes(command, "memory", step=23):
        if outcome.status == 0:
            assert server.received.pop().total > 0
        else:
            assert_names_cause(outcome, "memory", 2)
        assert not server.refusals
        server.received.clear()


@pytest.mark.parametrize("kind", ["memory", "thread"])
def test_the_live_screen(kind):
    command = ["cflame", "--live", "-o", "out.folded", *static_workload()]
    with Keyboard(b"q", once_shown=b"exited") as keyboard:
        for outcome in outcomes(command, kind, ["out.folded"], step=67, **keyboard.options):
            keyboard.assert_given_back()
            assert_sound(outcome, kind, ["out.folded"])
