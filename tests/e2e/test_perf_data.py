"""perf.data in each of its layouts, against perf's own reading of it."""

import fcntl
import gzip
import os
import random
import re
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest
from harness import need, parse_folded, program, run, share
from perf_files import DWARF, IS_ROOT, perf, record, record_output, stacks_of


def workload(*flags):
    return [program("known_shares.c", *flags), 150]


def reported_sums(folder):
    report = perf(folder, *"report --stdio --no-group -g none --sort comm".split()).decode()
    return [int(count) for count in re.findall(r"# Event count \(approx.\): (\d+)", report)]


def refusal(*arguments):
    return run("cflame-collapse", *arguments, status=2).stderr


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    flags = ["--call-graph", "dwarf,2048"]
    return record(tmp_path_factory.mktemp("recording"), workload(), flags)


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["-z"],
        ["--buildid-mmap", "-k", "mono"],
        ["--no-buildid"],
        ["--no-timestamp", "--per-thread"],
        ["--data", "--weight", "--sample-cpu", "--sample-identifier", "--raw-samples", "--stat"],
        ["--intr-regs", "--transaction", "--code-page-size", "--switch-events"],
        ["-e", "page-faults", "-e", "task-clock/period=1000000/"],
        ["-e", "{cpu-clock,page-faults}:S", "-F", "997", "--no-inherit"],
    ],
    ids=" ".join,
)
def test_the_total_is_perfs_whatever_the_samples_hold(tmp_path, flags):
    stacks = stacks_of(record(tmp_path, workload(), [*DWARF, *flags]))
    assert sum(stacks.values()) == max(reported_sums(tmp_path))
    assert share(stacks, "_start", "main", "half") > 30


@pytest.mark.parametrize("flags", [[], ["-z"]], ids=["plain", "compressed"])
def test_a_stream_is_read_from_a_pipe_or_a_file(tmp_path, flags):
    stream = record_output(tmp_path, workload(), [*DWARF, *flags], output="-")
    (tmp_path / "saved").write_bytes(stream)
    stacks = stacks_of(input=stream)
    assert stacks == stacks_of(tmp_path / "saved")
    assert share(stacks, "_start", "main", "half") > 30


def test_a_file_is_read_through_a_pipe_or_gzip(recording):
    expected, contents = stacks_of(recording), recording.read_bytes()
    assert stacks_of(input=contents) == expected
    assert stacks_of(input=gzip.compress(contents)) == expected
    assert stacks_of("-n", 1, recording) == expected


def test_frame_pointer_stacks_are_those_of_perf_script(tmp_path):
    def own_frames(stacks):
        """Libraries have several names for one function, and we add a marker."""
        kept = Counter()
        for stack, weight in stacks.items():
            frames = [frame for frame in stack if frame != "[truncated]"]
            kept[len(frames), *(frame for frame in frames if frame in functions)] += weight
        return kept

    functions = {"main", "one_round", "half", "fifth", "spin"}
    data = record(tmp_path, workload("-fno-omit-frame-pointer"), ["-g"])
    ours = stacks_of("--no-inline", data)
    assert own_frames(ours) == own_frames(stacks_of(input=perf(tmp_path, "script", "--no-inline")))
    assert share(ours, "main") > 50 and share(ours, "main", "[truncated]") == 0


def test_one_of_several_events_is_kept_and_the_rest_are_named(tmp_path):
    data = record(tmp_path, workload(), ["-e", "page-faults/period=1/", "-e", "cpu-clock", "-g"])
    assert re.search("left out .* of page-faults", run("cflame-collapse", data).stderr)
    faults = stacks_of("--event-filter", "page-faults", data)
    assert sum(faults.values()) == min(reported_sums(tmp_path))
    assert "no event 'cycles'" in refusal("--event-filter=cycles", data)


def test_samples_without_callers_come_with_a_hint(tmp_path):
    result = run("cflame-collapse", "--no-inline", record(tmp_path, workload(), []))
    assert {len(stack) for stack in parse_folded(result.stdout)} == {2}
    assert "--call-graph" in result.stderr


def test_a_file_that_is_cut_short_gives_what_it_has(recording):
    whole = recording.read_bytes()
    unfinished = whole[:48] + bytes(8) + whole[56:]  # perf was killed before it wrote the size
    for contents in whole, unfinished:
        result = run("cflame-collapse", input=contents[: len(contents) // 2])
        assert b"cut short" in result.stderr
        assert 0 < parse_folded(result.stdout.decode()).total() < stacks_of(recording).total()


def test_what_cannot_be_read_names_the_command_to_use(recording, tmp_path):
    (tmp_path / "swapped").write_bytes(b"2ELIFREP" + recording.read_bytes()[8:])
    assert re.search("big-endian.*perf script", refusal(tmp_path / "swapped"))


@pytest.mark.parametrize("flags", [[], ["-z"]], ids=["plain", "compressed"])
def test_the_parts_of_a_folder_are_read_in_time_order(tmp_path, flags):
    """Each program starts on one CPU and runs on another, so its maps are in another part."""
    cpus = sorted(os.sched_getaffinity(0))
    app = workload()[0]
    moves = [f"taskset -c {start} sh -c '{app} 150 & sleep 0.02; taskset -pc {end} $!; wait'"
             for start, end in [(cpus[0], cpus[-1]), (cpus[-1], cpus[0])]]
    folder = record(tmp_path, ["sh", "-c", "; ".join(moves)], [*DWARF, "--threads", *flags])
    stacks = stacks_of(folder)
    assert stacks == stacks_of(folder / "data")
    assert sum(stacks.values()) == max(reported_sums(tmp_path))
    assert share(stacks, "_start", "main") > 80
    assert re.search("--threads.*name the folder", refusal(shutil.copy(folder / "data", tmp_path)))


def test_the_kernels_names_come_from_a_kcore_folder(tmp_path):
    need(IS_ROOT, "root")
    (tmp_path / "kcore_dir").mkdir()
    record_output(tmp_path, ["dd", "if=/dev/zero", "of=/dev/null", "count=99999"], ["-g"], "data")
    names = Path("/proc/kallsyms").read_text().replace(" vfs_read\n", " from_the_folder\n")
    (tmp_path / "kcore_dir" / "kallsyms").write_text(names)
    assert share(stacks_of(tmp_path), "from_the_folder") > 0


def test_damage_never_crashes_or_hangs(recording, tmp_path):
    whole, generator = recording.read_bytes(), random.Random(1)
    (tmp_path / "kallsyms").write_text("ffffffff81000000 T _text\n")
    statuses = set()
    for _ in range(60):
        damaged = bytearray(whole)
        for _ in range(generator.choice([1, 10, 300])):
            reach = generator.choice([400, 4000, len(whole), -8000])
            damaged[int(generator.random() * reach)] = generator.choice([0, 1, 127, 255])
        (tmp_path / "damaged").write_bytes(damaged)
        flags = ["--no-inline", "--kallsyms", tmp_path / "kallsyms"]
        result = run("cflame-collapse", *flags, tmp_path / "damaged", status=None, timeout=20)
        statuses.add(result.returncode)
    assert statuses == {0, 2}


def versions():
    return [program("stacks/named_loop.c", f"-DNAME={name}_loop") for name in ("first", "other")]


@pytest.mark.parametrize("flags", [[], ["--no-buildid"], ["--buildid-mmap"]], ids=" ".join)
@pytest.mark.parametrize("change", ["rm app", "rm app; cp other app", "cp other app"])
@pytest.mark.parametrize("when", ["during", "after"])
def test_a_binary_that_changed_gives_no_wrong_names(tmp_path, flags, change, when):
    first, other = versions()
    shutil.copy(first, tmp_path / "app")
    shutil.copy(other, tmp_path / "other")
    command = ["sh", "-c", f"./app; {change}"] if when == "during" else ["./app"]
    data = record(tmp_path, command, [*DWARF, *flags])
    if when == "after":
        subprocess.run(change, shell=True, cwd=tmp_path, check=True)
    result = run("cflame-collapse", data)
    assert "other_loop" not in result.stdout
    assert share(parse_folded(result.stdout), "[app]") > 50
    assert re.search(r"/app (was rebuilt or replaced|.*(not|deleted))", result.stderr)


def as_a_copy(data):
    return run("cflame-collapse", shutil.copy(data, "copy.data"))


def through_a_pipe(data):
    return run("cflame-collapse", input=data.read_bytes(), text=False)


def after_a_chmod(data):
    os.chmod("app", 0o700)
    return run("cflame-collapse", data)


@pytest.mark.parametrize("change, read", [
    ("mv other app", as_a_copy),
    ("mv other app", through_a_pipe),
    ("mv other app", after_a_chmod),
    ("cp -p other app", lambda data: run("cflame-collapse", data)),
])
def test_a_change_during_the_recording_is_seen_whatever_the_files_times(tmp_path, change, read):
    first, other = versions()
    shutil.copy(first, "app")
    shutil.copy(other, "other")
    output = str(read(record(tmp_path, ["sh", "-c", f"./app; {change}"])).stdout)
    assert "other_loop" not in output and "[app]" in output


@pytest.mark.parametrize("read", [as_a_copy, through_a_pipe, after_a_chmod])
def test_a_binary_built_just_before_has_names_however_the_recording_is_read(tmp_path, read):
    shutil.copy(versions()[0], "app")
    assert "first_loop" in str(read(record(tmp_path, ["./app"])).stdout)


def test_a_binary_that_is_built_and_run_in_one_recording_has_names(tmp_path):
    data = record(tmp_path, ["sh", "-c", f"cp {versions()[0]} app; ./app"])
    assert share(stacks_of(data), "main", "first_loop") > 50


def has_generation(path):
    """Whether the file system tells apart the inodes that have had one number."""
    fs_ioc_getversion = 0x80087601
    try:
        with open(path) as file:
            return any(fcntl.ioctl(file, fs_ioc_getversion, bytes(8)))
    except OSError:
        return False


def test_a_recording_written_over_an_older_one_has_the_new_builds_names(tmp_path):
    data = tmp_path / "perf.data"
    data.touch()
    time.sleep(1.5)  # longer than perf may take to start
    app = shutil.copy(versions()[0], tmp_path / "app")
    data.write_bytes(record_output(tmp_path, [app], output="-"))
    assert share(stacks_of(data), "first_loop" if has_generation(app) else "[app]") > 50


def test_another_machines_files_are_found_under_symfs(tmp_path):
    app = shutil.copy(versions()[0], tmp_path / "app")
    data = record(tmp_path, [app])
    moved = tmp_path / "root" / app.relative_to("/")
    moved.parent.mkdir(parents=True)
    app.rename(moved)
    assert share(stacks_of("--symfs", tmp_path / "root", data), "main", "first_loop") > 50
