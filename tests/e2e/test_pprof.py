"""pprof files, against Go's pprof and Go's runtime."""

import gzip
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from harness import (
    DATA, PROGRAMS, need, need_linux_build, parse_folded, program, public_folder, run,
)

KILN = DATA / "svg" / "kiln.perf"


def go(*arguments, **options):
    need(shutil.which("go"), "go")
    result = subprocess.run(["go", *map(str, arguments)], capture_output=True, text=True, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def pprof_top(path, *flags):
    """Maps each function to its self and total weight, as pprof reports them."""
    text = go("tool", "pprof", "-top", "-nodefraction=0", "-nodecount=0", *flags, path)
    value, share = r"(-?\d+)(?:ns|B)? +", r"\S+% +"
    row = rf"^ *{value}{share}{share}{value}{share}(.*?)(?: \((?:partial-)?inline\))?$"
    rows = re.findall(row, text, re.MULTILINE)
    assert rows, text
    return {name: (int(flat), int(total)) for flat, total, name in rows}


def our_top(path, *options):
    own, total = Counter(), Counter()
    folded = run("cflame-collapse", "--group-by", "none", *options, path).stdout
    for stack, weight in parse_folded(folded).items():
        own[stack[-1]] += weight
        total.update(dict.fromkeys(stack, weight))
    # pprof has no row for samples without a stack.
    return {name: (own[name], total[name]) for name in total if name != "[unknown]"}


def export(source, *options, **keywords):
    run("cflame-render", source, *options, "-o", "out.pb.gz", **keywords)
    return "out.pb.gz"


@pytest.fixture(scope="module")
def from_go():
    folder = public_folder() / "go-profiles"
    folder.mkdir()
    go("run", PROGRAMS / "profiled.go", cwd=folder)
    return folder


def test_pprof_shows_our_times_and_counts():
    path = export(KILN)
    assert pprof_top(path, "-unit=ns") == our_top(KILN)
    assert pprof_top(path, "-sample_index=samples") == our_top(KILN, "--weight", "samples")


def test_reading_back_gives_the_same_stacks_and_threads():
    flags = ("--tid", "--all")
    assert (
        run("cflame-collapse", *flags, export(KILN)).stdout
        == run("cflame-collapse", *flags, KILN).stdout
    )


def test_threads_are_labels():
    text = "io 1 7/8 1.0: 5 cpu-clock:\n\t10 read+0x1 (/lib/libc.so.6)\n\t20 main+0x1 (/bin/app)\n"
    path = export("-", input=f"{text}\n{text.replace('7/8', '7/9').replace('read', 'write')}")
    assert pprof_top(path, "-tagfocus=thread_id=^9$") == {"write": (5, 5), "main": (0, 5)}
    raw = go("tool", "pprof", "-raw", path)
    assert "pid:[7] thread_id:[8] thread_name:[io 1]" in raw
    assert go("tool", "pprof", "-top", path).startswith("File: app\n")


def test_names_stay_whole_and_become_valid_text():
    path = export("-", input=b'std::vector<int>::at;"q" \xff 3\n')
    assert pprof_top(path) == {"std::vector<int>::at": (0, 3), '"q" �': (3, 3)}


@pytest.mark.parametrize("folded", ["a;b_[k] 1.25\na;c_[j];d_[i] 2\n", "a;b 1 4\na;c 7 0\n"])
def test_folded_text_comes_back_unchanged(folded):
    assert run("cflame-collapse", export("-", input=folded)).stdout == folded


def test_a_differential_is_one_to_pprof():
    assert pprof_top(export("-", input="a;b 1 4\na;c 7 0\n"))["c"] == (-7, -7)


def test_what_a_filter_removes_is_gone():
    path = export("-", "--ignore", "secret", input="main;secret 1\nmain;public 2\n")
    message = gzip.decompress(Path(path).read_bytes())
    assert b"public" in message and b"secret" not in message


def test_go_cpu_profile_has_pprofs_totals(from_go):
    path = from_go / "cpu.pb.gz"
    assert our_top(path) == pprof_top(path, "-unit=ns")
    assert our_top(path, "--weight", "samples") == pprof_top(path, "-sample_index=samples")
    assert our_top(path, "--no-inline") == pprof_top(path, "-unit=ns", "-noinlines")
    assert "main.mix" in our_top(path)


def test_inline_frames_and_lines_pass_through(from_go):
    path = from_go / "cpu.pb.gz"
    by_line = pprof_top(export(path), "-unit=ns", "-lines")
    assert by_line == pprof_top(path, "-unit=ns", "-lines")
    assert any(re.fullmatch(r"main\.mix .*profiled\.go:\d+", name) for name in by_line)
    assert "main.mix (inline)" in go("tool", "pprof", "-top", "out.pb.gz")


@pytest.mark.parametrize("kind", ["alloc_objects", "alloc_space", "inuse_objects", "inuse_space"])
def test_go_heap_profile_has_pprofs_totals_in_each_type(from_go, kind):
    path = from_go / "heap.pb.gz"
    unit = "-unit=B" if kind.endswith("space") else "-unit=count"
    expected = pprof_top(path, f"-sample_index={kind}", unit)
    assert our_top(path, "--event-filter", kind) == expected
    assert "main.(*store).fill" in expected


def test_the_usual_type_is_pprofs_and_the_others_are_named(from_go):
    path = from_go / "heap.pb.gz"
    assert our_top(path) == pprof_top(path, "-unit=B")
    note = run("cflame-collapse", path).stderr
    assert "left out alloc_objects, alloc_space, inuse_objects" in note
    refusal = run("cflame-collapse", "--event-filter", "cpu", path, status=2).stderr
    assert "no sample type 'cpu'" in refusal and "inuse_space" in refusal


def test_a_cut_file_is_refused_with_the_place():
    message = gzip.decompress(Path(export(KILN)).read_bytes())
    assert run("cflame-collapse", input=message).stdout
    refusal = run("cflame-collapse", input=message[:-3], status=2)
    assert re.search(rb"cut short, at byte \d+", refusal.stderr) and not refusal.stdout


def test_the_size_limit_is_named():
    start = gzip.compress(gzip.decompress(Path(export(KILN)).read_bytes()))
    padding = gzip.compress(b"\x32\x00" * (8 << 20), 1)
    assert b"256 MiB" in run("cflame-collapse", input=start + padding * 17, status=2).stderr


def test_a_recording_has_lines_and_the_programs_build_id():
    need_linux_build("perf")
    build_id = "c0ffee" * 6 + "0123"
    spinner = program("known_shares.c", f"-Wl,--build-id=0x{build_id}")
    run("cflame", "-o", "out.pb.gz", "--", spinner, 300)
    top = go("tool", "pprof", "-top", "-lines", "out.pb.gz")
    assert top.startswith(f"File: known_shares\nBuild ID: {build_id}\nType: cpu\n")
    assert re.search(r" main \S*known_shares\.c:\d+", top)


@pytest.mark.parametrize("unit, flag", [
    *((unit, "ns") for unit in "ns us Microseconds ms second SECS hours".split()),
    *((unit, "B") for unit in "B kB megabytes GBytes".split()),
])
def test_units_are_spelt_as_pprof_allows(unit, flag):
    def field(number, payload):
        return bytes([number << 3 | 2, len(payload)]) + payload

    strings = b"".join(field(6, text.encode()) for text in ("", "cost", unit, "work"))
    Path("in.pb").write_bytes(
        field(1, b"\x08\1\x10\2") + field(2, b"\x08\1\x10\7") + field(3, b"\x08\1\x38\1")
        + field(4, b"\x08\1\x10\1" + field(4, b"\x08\1")) + field(5, b"\x08\1\x10\3") + strings
    )
    assert our_top("in.pb") == pprof_top("in.pb", f"-unit={flag}")
