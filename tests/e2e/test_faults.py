"""Each allocation, thread and write fails in turn, in the commands that read files."""

import gzip
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from extremes import MOST_FRAMES, distinct, measureme
from faults import (
    EFFORT, OLD, WRITE_FAULTS, Keyboard, Outcome, assert_names_cause, assert_right_or_refused,
    attempt, limited, outcomes, sweep, with_faults,
)
from harness import BIN, DATA, program, run
from perf_files import record
from recording import wait_until
from samples import OUTPUTS, SHOP, each_output, zstd

pytestmark = with_faults

KILN = DATA / "svg" / "kiln.perf"
CASES = DATA / "cases"
MANY = "".join(f"main;größe{i % 50};f{i} {i}\n" for i in range(1, 25_000)).encode()


def test_memory_in_every_writer():
    sweep(["cflame-render", KILN, "--lines", *each_output()], "memory", OUTPUTS)


@pytest.mark.parametrize(
    "source",
    [
        CASES / "perf-java-inline-chain.perf",
        CASES / "dtrace-kernel-plus-user.dtrace",
        CASES / "folded-utf8-truncation.folded",
        DATA / "svg" / "version-1-differential.svg",
        DATA / "measureme" / "rustc-8.mm_profdata",
    ],
    ids=lambda path: path.suffix,
)
def test_memory_in_readers_of_files(source):
    sweep(["cflame-render", source, "--format", "text"], "memory")


@pytest.mark.parametrize(
    "make",
    [
        lambda: b"@[\n    bake+1\n    main+2\n, kiln]: 4\n",
        lambda: run("cflame-render", KILN, "--format", "pprof", text=False).stdout,
        lambda: gzip.compress("größe;b 1\n".encode("utf-16")),
        lambda: zstd(b"_ZN4kiln4bakeEv;_D4kiln4coolFZv 1\n"),
    ],
    ids=["bpftrace", "pprof", "gzip", "zstd"],
)
def test_memory_in_readers_of_pipes(make):
    sweep(["cflame-collapse"], "memory", input=make())


def test_memory_in_unwinding():
    shutil.copytree(DATA / "sampler", "root/tmp/fixture")
    recording = DATA / "sampler" / "aarch64.perf"
    sweep(["cflame-collapse", "--symfs", Path("root").resolve(), recording], "memory")


def test_memory_in_debug_information(tmp_path):
    """Linked statically, since libc's debug file would take long to read each time."""
    flags = ("-F", 200, "-e", "cpu-clock:u", "--call-graph", "dwarf,4096", "-z")
    recording = record(tmp_path, [program("known_shares.c", "-static", "-gz"), 1], flags)
    assert b"three_tenths" in attempt(["cflame-collapse", recording]).stdout
    sweep(["cflame-collapse", "--lines", recording], "memory", step=3)


def test_memory_in_shaping():
    options = ["--time", "0..1", "--thread", "shop|clerk", "--rename", "l(e)x=$1", "--focus", "r",
               "--ignore", "secret", "--hide", "load", "--root-at", "main|run", "--fold-recursion"]
    sweep(["cflame-collapse", *options, "--reverse"], "memory", input=SHOP.encode())


def test_memory_in_comparing():
    runs = Path("runs").resolve()
    runs.mkdir()
    for name in "ab":
        (runs / name).write_text(SHOP)
    outputs = ["out.txt", "out.json", "out.svg"]
    sweep(["cflame-diff", "-n", "-s", runs, KILN, *each_output(outputs)], "memory", outputs, step=2)


def test_the_terminal_is_given_back():
    with Keyboard(b"/a\rnc\t\t\tq", once_shown=b"kiln") as keyboard:
        for outcome in outcomes(["cflame-view", KILN], "memory", step=5, **keyboard.options):
            keyboard.assert_given_back()
            if outcome.status != 0:
                assert_names_cause(outcome, "memory", 2)


@pytest.mark.parametrize("lasts", [False, True])
def test_work_is_done_without_the_threads_that_cannot_start(lasts):
    command = ["cflame-render", "-n", 4]
    right = attempt(command, input=MANY)
    assert all(outcome == right for outcome in outcomes(command, "thread", (), lasts, input=MANY))
    sweep(["cflame-diff", KILN, KILN, "--nthreads", 4], "thread", lasts=lasts)


def test_memory_on_several_threads():
    sweep(["cflame-render", "-n", 4, "-o", "out.svg"], "memory", ["out.svg"], MANY, step=7)


@pytest.mark.parametrize("kind", WRITE_FAULTS)
def test_writes_in_every_writer(kind):
    sweep(["cflame-render", KILN, *each_output(), "-o", "new.svg", "-o", "-"], kind, OUTPUTS)


@pytest.mark.parametrize("kind", WRITE_FAULTS)
def test_writes_of_several_blocks(kind):
    command = ["cflame-collapse", "-o", "out.folded", "-o", "-"]
    sweep(command, kind, ["out.folded"], MANY, lasts=kind == "full-disk")


@pytest.mark.parametrize("command", [["cflame-diff", KILN, KILN], ["cflame-view", KILN]])
def test_writes_in_the_other_commands(command):
    sweep([*command, "-o", "out.txt", "-o", "out.svg"], "full-disk", ["out.txt", "out.svg"])


def test_a_full_disk_leaves_the_map_of_colours():
    command = ["cflame-render", KILN, "--cp", "-o", "out.svg"]
    sweep(command, "full-disk", ["out.svg"])


def test_a_closed_pipe_does_not_cost_the_files():
    def close_the_pipe():
        reader, writer = os.pipe()
        os.dup2(writer, 1)
        os.close(reader)

    command = ["cflame-render", KILN, "-o", "-", *each_output()]
    outcome = attempt(command, OUTPUTS, preexec_fn=close_the_pipe)
    assert outcome == Outcome(2, b"", "", attempt(command, OUTPUTS).files)


@pytest.mark.parametrize("number", [signal.SIGQUIT, signal.SIGXCPU])
def test_a_signal_that_dumps_core_leaves_no_unfinished_file(number):
    """It comes while writing: this folded text would run to gigabytes."""
    def prepare():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(number, signal.SIG_DFL)  # a background job starts with SIGQUIT ignored

    Path("out.folded").write_bytes(OLD)
    Path("input").write_bytes(measureme(distinct(MOST_FRAMES), own_time=1))
    command = [BIN / "cflame-collapse", "input", "-o", "out.folded"]
    with subprocess.Popen(command, preexec_fn=prepare) as process:
        counts = Path(f"/proc/{process.pid}/io")
        wait_until(lambda: "wchar: 0\n" not in counts.read_text(), "it is writing")
        process.send_signal(number)
    assert process.returncode == -number
    assert sorted(os.listdir()) == ["input", "out.folded"]
    assert Path("out.folded").read_bytes() == OLD


def test_no_room_for_the_copy_of_a_piped_recording(tmp_path):
    piped = record(tmp_path, [program("known_shares.c"), 1]).read_bytes()
    limit = limited(resource.RLIMIT_FSIZE, 99)
    outcome = attempt(["cflame-collapse"], input=piped, preexec_fn=limit)
    assert_names_cause(outcome, "size-limit", 2)


@pytest.mark.parametrize("size", [0, 100, 1000, 10_000])
def test_a_limit_on_the_size_of_files(size):
    command = ["cflame-render", KILN, *each_output()]
    outcome = attempt(command, OUTPUTS, preexec_fn=limited(resource.RLIMIT_FSIZE, size))
    assert outcome.status == 2
    assert_right_or_refused(outcome, attempt(command, OUTPUTS), "size-limit")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_limit_on_address_space(encoding):
    """This also reaches what libc maps for itself: locales and converters."""
    command = ["cflame-render", "-o", "out.txt"]
    text = "größe;bake 1\n".encode(encoding)
    right, statuses = attempt(command, ["out.txt"], input=text), set()
    for size in range(4 << 20, 64 << 20, (4 if EFFORT else 32) << 10):
        limit = limited(resource.RLIMIT_AS, size)
        outcome = attempt(command, ["out.txt"], input=text, preexec_fn=limit)
        if statuses or outcome.status == 2:  # with less, the program cannot be loaded
            print(size, outcome.status, outcome.stderr)
            assert_right_or_refused(outcome, right, "memory")
            statuses.add(outcome.status)
        if outcome.status == 0:
            break
    assert statuses == {0, 2}
