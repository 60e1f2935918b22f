"""Recording a command or a running process with real perf."""

import os
import re
import resource
import shutil
import signal
import struct
import subprocess
import time
from pathlib import Path

import pytest

from harness import parse_folded, run, share
from recording import (
    FAULTING, descendant_named, finish, folded, in_shared_folder, milliseconds, myself,
    ordinary_user, process_facts, root, running, shapes, wait_until_recording, with_perf,
    with_perf_as,
)

pytestmark = [with_perf, in_shared_folder]


def figures(stderr):
    """The samples, the percentage of CPU time that they cover, and that time in milliseconds."""
    found = re.search(r"([\d,]+) samples?, <?>?([\d.]+)% of ([\d.]+) (.?s) of CPU time", stderr)
    assert found, stderr
    scale = {"s": 1000, "ms": 1}.get(found[4], 0.001)
    return int(found[1].replace(",", "")), float(found[2]), float(found[3]) * scale


def test_a_run_leaves_only_the_graph_and_two_lines(monkeypatch):
    monkeypatch.setenv("HOME", os.getcwd())
    monkeypatch.setenv("TMPDIR", os.getcwd())
    result = run("cflame", shapes(), "threads", 2, 250000)
    assert os.listdir() == ["flamegraph.svg"]
    assert "in_thread" in Path("flamegraph.svg").read_text()
    summary, *others, written = result.stderr.splitlines()
    assert all("was waiting" in line for line in others)  # for a core, on a busy machine
    assert re.fullmatch(r"cflame: \d+ samples, .* of CPU time; .* stacks complete, 0 lost", summary)
    assert written == "cflame: wrote flamegraph.svg"


@pytest.mark.parametrize("shape, function", [("threads", "in_thread"), ("forks", "in_child")])
def test_threads_and_children_are_sampled(account, shape, function):
    account.record(shapes(), shape, 3, 100000)
    assert milliseconds(folded(), function) == pytest.approx(300, rel=0.15)
    assert {stack[0] for stack in folded()} == {"shapes"}  # nothing from before the exec
    assert Path("out.folded").stat().st_uid == account.uid


def test_the_workload_inherits_everything_unchanged(account):
    def make_unusual():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, 400))
        os.umask(0o027)

    # A sanitized cflame would change its own limit on core files.
    env = {**os.environ, "LC_ALL": "C.UTF-8", "ASAN_OPTIONS": "disable_coredump=0"}
    state = "^(Sig(Blk|Ign)|Uid|Gid|Umask|Cap...|Cpus_allowed|NoNewPrivs):|^Max"
    for command in (
        ["grep", "-hE", state, "/proc/self/status", "/proc/self/limits"],
        ["ls", "/proc/self/fd"],
        ["readlink", "/proc/self/ns/mnt", "/proc/self/cwd"],
        ["nice"],
        ["env"],
    ):
        options = {"preexec_fn": make_unusual, "env": env}
        bare = subprocess.check_output(command, text=True, **options, **account.identity)
        assert bare and account.record("--", *command, **options).stdout == bare


def test_the_workload_keeps_its_streams_and_arguments():
    shell = 'cat; printf "<%s>" "$@"; echo trouble >&2'
    result = run("cflame", "-q", "sh", "-c", shell, "sh", "a b", "", "--pid", "'\n", input="in\n")
    assert (result.stdout, result.stderr) == ("in\n<a b><><--pid><'\n>", "trouble\n")


def test_closed_standard_descriptors_stay_closed():
    closed = "! test -e /proc/$$/fd/0 && ! test -e /proc/$$/fd/2"
    myself().record("-v", "--save-raw", "raw", "sh", "-c", closed,
                    preexec_fn=lambda: (os.close(0), os.close(2)))
    assert b"cflame: " not in Path("raw").read_bytes()


@pytest.mark.parametrize("ending, status, words", [
    ("exit 3", 3, "sh exited with status 3"),
    ("ulimit -c 0; kill -SEGV $$", 139, "sh was killed by signal 11"),
    ("kill -KILL $$", 137, "sh was killed by signal 9"),
])
def test_a_failing_workload_is_drawn_and_its_status_returned(ending, status, words):
    result = myself().record("sh", "-c", f"{shapes()} threads 1 50000; {ending}", status=status)
    assert words in result.stderr
    assert milliseconds(folded(), "in_thread") > 35


def test_a_child_that_outlives_the_workload_is_not_waited_for():
    ours, theirs = os.pipe()
    myself().record(shapes(), "orphan", 0, 50000, stdin=ours)
    os.close(ours), os.close(theirs)
    assert milliseconds(folded(), "early") > 35


def test_arguments_reach_the_graph_only_on_request():
    run("cflame", shapes(), "threads", 1, 20000, "hunter2")
    assert "hunter2" not in Path("flamegraph.svg").read_text()
    run("cflame", "--show-command", shapes(), "threads", 1, 20000, "hunter2")
    assert "hunter2" in Path("flamegraph.svg").read_text()


@pytest.mark.parametrize("arguments, milliseconds_used", [
    (("threads", 500, 2500), 1250),
    (("forks", 2000, 100), 200),
    (("two-parts", 0, 500), 1),
], ids=["500 threads", "2000 processes", "1 ms"])
def test_the_share_of_time_that_was_sampled_is_stated_truly(arguments, milliseconds_used):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    stderr = myself().record("-o", "out.svg", shapes(), *arguments).stderr
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    with_cflame = 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)

    _, percentage, used = figures(stderr)
    assert milliseconds_used <= used <= with_cflame
    assert percentage == pytest.approx(min(100, 100 * milliseconds(folded()) / used), abs=1)
    if arguments[0] == "forks":
        assert "run for less than the sampling period are missed" in stderr
    header = re.search(r"([\d.]+% of \S+ \S+ of CPU time) sampled", Path("out.svg").read_text())
    assert not folded() or header[1] in stderr


def test_frequency():
    samples, _, _ = figures(myself().record("-F", 199, shapes(), "threads", 1, 500000).stderr)
    assert samples == pytest.approx(100, abs=12)


def test_frame_pointers():
    myself().record("--call-graph", "fp", shapes("-fno-omit-frame-pointer"), "deep", 90, 100000)
    assert max(stack.count("descend") for stack in folded()) == 91


def test_another_event():
    faults = ["-e", "page-faults/period=1/", "--call-graph", "dwarf,2048"]  # they come in a burst
    stderr = myself().record(*faults, shapes(), "deep", 400, 0).stderr
    assert "samples of page-faults" in stderr
    assert 90 < sum(weight for stack, weight in folded().items() if "descend" in stack) < 130


def test_an_event_that_perf_drops_is_not_claimed():
    """As perf 7.2 does with an event that the machine lacks."""
    dropping = with_perf_as("echo \"Failure to open event 'cycles'\" >&2; "
                            'exec perf $(echo "$@" | sed s/=cycles,/=/)')
    stderr = myself().record("-e", "cycles,page-faults", *FAULTING, env=dropping).stderr
    assert re.search("samples? of page-faults", stderr) and "could not open one of the" in stderr


def test_recorder_arguments_come_last():
    result = myself().record("-v", "--recorder-arg=--freq=101", shapes(), "threads", 1, 200000)
    assert re.search(r"perf record .* --freq=101\n", result.stderr)
    assert figures(result.stderr)[0] == pytest.approx(20, abs=5)


def test_attaching_to_several_processes_for_a_while(account):
    other = shutil.copy(shapes(), "./other")
    with running(account, shapes(), "forever") as one, running(account, other, "forever") as two:
        stderr = account.record("--pid", f"{one.pid},{two.pid},{one.pid}", "-d", "400ms").stderr
        assert one.poll() is None and two.poll() is None
    assert {stack[0] for stack in folded()} == {"shapes", "other"}
    assert share(folded(), "main", "forever") > 95
    assert milliseconds(folded()) <= 830
    assert figures(stderr)[1] > 75


def test_attaching_to_a_process_whose_main_thread_has_exited():
    with running(myself(), shapes(), "without-main-thread") as target:
        myself().record("--pid", target.pid, "-d", "0.3")
    assert share(folded(), "outlive", "forever") > 95


def test_cpu_time_that_the_system_has_not_counted_is_not_denied():
    unawaited = f"{shapes()} threads 1 200000 >pipe & exec cat pipe"
    os.mkfifo("pipe")
    stderr = myself().record("sh", "-c", unawaited).stderr
    assert float(re.search(r"samples, ([\d.]+) ms of CPU time", stderr)[1]) > 170


def test_an_attach_ends_with_its_target():
    with running(myself(), shapes(), "forever") as target:
        process = myself().start("--pid", target.pid)
        wait_until_recording(process)
        time.sleep(0.2)
        target.kill()
        assert "partial" not in finish(process).stderr
    assert share(folded(), "forever") > 90


def test_duration_draws_and_then_ends_the_command():
    shell = f"trap 'ls out.folded; kill $!; exit 9' TERM; {shapes()} forever & wait"
    result = myself().record("-d", "0.5", "sh", "-c", shell)
    assert result.stdout == "ready\nout.folded\n"
    assert 0 < milliseconds(folded(), "forever") <= 510


def test_duration_ends_a_stopped_command():
    shell = "trap 'echo ended; exit' TERM; exec 2>&-; kill -STOP $$"
    result = myself().record("-d", "0.3", "sh", "-c", shell)
    assert result.stdout == "ended\n" and "still runs" not in result.stderr


def test_duration_says_when_the_command_runs_on():
    process = myself().start("-d", "0.2", "sh", "-c", "trap '' TERM; exec sleep 90 >&- 2>&-")
    sleeper = descendant_named(process.pid, "sleep")
    try:
        assert f"(process {sleeper}) still runs 5 s after SIGTERM" in finish(process).stderr
        assert process_facts(sleeper)
    finally:
        os.kill(sleeper, signal.SIGKILL)


def test_delay_leaves_out_the_start_and_its_cpu_time():
    stderr = myself().record("--delay", "1s", shapes(), "two-parts", 1100, 50000).stderr
    assert milliseconds(folded(), "early") == 0
    assert milliseconds(folded(), "late") > 35
    assert figures(stderr)[2] == pytest.approx(50, abs=15)


@pytest.mark.parametrize("compression", [[], ["-z"], ["-z", 3]])
def test_a_saved_recording_is_private_and_draws_the_same(compression):
    myself().record("--save-raw", "raw", *compression, shapes(), "threads", 1, 100000)
    assert Path("raw").stat().st_mode & 0o777 == 0o600
    assert Path("raw").read_bytes().startswith(b"\x28\xb5\x2f\xfd" if compression else b"PERFILE2")
    again = parse_folded(run("cflame", "--perfdata", "raw", "--format", "folded").stdout)
    assert milliseconds(again, "in_thread") == milliseconds(folded(), "in_thread") > 0


def test_perf_reads_a_saved_recording():
    myself().record("--save-raw", "raw", shapes(), "threads", 1, 50000)
    with open("raw") as raw:
        text = subprocess.check_output(["perf", "script", "--no-inline", "-i", "-"], stdin=raw)
    assert text.count(b"in_thread") > 35


def test_a_full_disk_for_the_raw_file_does_not_cost_the_graph():
    result = myself().record("--save-raw", "/dev/full", shapes(), "threads", 1, 50000, status=125)
    assert "No space left" in result.stderr and milliseconds(folded(), "in_thread") > 35


def test_an_output_that_can_no_longer_be_written_does_not_cost_the_recording(monkeypatch):
    monkeypatch.setenv("TMPDIR", os.getcwd())
    os.mkdir("build")
    cleaning = f"{shapes()} threads 1 50000; rmdir build"
    stderr = run("cflame", "-o", "build/out.svg", "sh", "-c", cleaning, status=125).stderr
    kept = re.search(r"cannot write build/out.svg: .*\n *The stacks are in (.*), which", stderr)[1]
    assert milliseconds(folded(kept), "in_thread") > 35 and os.stat(kept).st_mode & 0o777 == 0o600
    assert "in_thread" in run("cflame-render", kept).stdout


def test_post_process():
    myself().record("--post-process", "sed 's/in_thread/a b/'", shapes(), "threads", 1, 50000)
    assert milliseconds(folded(), "a b") > 35 and not milliseconds(folded(), "in_thread")


def test_a_failed_post_process_writes_nothing_and_loses_nothing(monkeypatch):
    monkeypatch.setenv("TMPDIR", os.getcwd())
    command = [shapes(), "threads", 1, 50000]
    result = myself().record("--post-process", "cat; exit 4", *command, status=125)
    kept = re.search(r"stacks are in (.*)\): the command exited with status 4", result.stderr)[1]
    assert not Path("out.folded").exists()
    assert milliseconds(folded(kept), "in_thread") > 35 and os.stat(kept).st_mode & 0o777 == 0o600


def test_flamegraph_rs_flags():
    run("cflame", "--ignore-status", "--no-inline", "--deterministic", "-i", "--title", "A title",
        "--palette", "rust", "--min-width", "0.1", "--image-width", 900, "--notes", "n", "-z",
        "--subtitle", "s", "--skip-after", "in_thread", "-F", 997, "--output", "x.svg", "--",
        shapes(), "threads", 1, 50000)
    assert "A title" in Path("x.svg").read_text()


@pytest.mark.parametrize("saving", [False, True])
def test_kernel_symbols_are_hidden_from_perf_alone(saving):
    look = "head -c 9 /proc/kallsyms | wc -c >"
    root().record(*["--save-raw", "raw"] * saving, "sh", "-c",
                  f"{look} workload; {shapes()} in-kernel 0 50000",
                  env=with_perf_as(f'{look} recorder; exec perf "$@"'))
    seen = [int(Path(name).read_text()) for name in ("recorder", "workload")]
    assert seen == [9 * saving, 9] and share(folded(), "main", "vfs_read") > 50


def test_root_needs_no_sudo():
    environment = {**os.environ, "PERF": shutil.which("perf"), "PATH": "/nowhere"}
    root().record("--root", shapes(), "threads", 1, 20000, env=environment)


@pytest.mark.parametrize("lacking", [
    "--synth=*",
    "--synth=*|--buildid-mmap",
    "--synth=*|--buildid-mmap|--control=*|--no-bpf-event",
], ids=["5.15", "5.10", "5.0"])
def test_an_older_perf(lacking):
    environment = with_perf_as(f"""
        for word; do
            case $word in {lacking})
                echo "  Error: unknown option \\`${{word#--}}'" >&2
                exit 129
            esac
        done
        exec perf "$@" """)
    stderr = ordinary_user().record(shapes(), "orphan", 0, 100000, env=environment).stderr
    assert milliseconds(folded(), "early") > 80 and "partial" not in stderr


def test_all_cpus_on_a_replayed_stream():
    """Tests profile only their own processes, so a script plays perf's part."""
    other = shutil.copy(shapes(), "./other")
    both = f"{shapes()} threads 1 100000 & {other} forks 1 100000; wait"
    myself().record("--save-raw", "raw", "sh", "-c", both)
    stream = bytearray(Path("raw").read_bytes())
    samples = sample_offsets(stream)
    Path("start").write_bytes(stream[:samples[0]])
    os.mkfifo("rest")
    environment = with_perf_as('trap "" INT; echo "$@" >arguments; cat start rest; grep -q stop')

    process = myself().start("--all-cpus", "-o", "out.svg", env=environment)
    wait_until_recording(process)
    for offset in samples:  # a live recording keeps only what was sampled while it ran
        struct.pack_into("Q", stream, offset + 24, time.monotonic_ns())  # after address and task
    Path("rest").write_bytes(stream[samples[0]:])
    process.terminate()
    finish(process)
    arguments = Path("arguments").read_text()
    assert "--all-cpus" in arguments and "--pid" not in arguments and "--synth" not in arguments
    assert milliseconds(folded(), "shapes", "in_thread") > 80
    assert milliseconds(folded(), "other", "in_child") > 80
    assert "all CPUs" in Path("out.svg").read_text()


def sample_offsets(stream):
    offsets, offset = [], 16
    while offset < len(stream):
        kind, _, size = struct.unpack_from("IHH", stream, offset)
        if kind == 9:
            offsets.append(offset)
        offset += size
    return offsets
