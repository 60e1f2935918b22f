"""libcflame's spans, from programs that use them to what the commands read."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, ROOT, parse_folded, program, run

EXAMPLE = ROOT / "examples" / "spans.c"
STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror")
HEADERS = (f"-I{ROOT}", f"-I{ROOT}/lib/cflame")
SANITIZERS = os.environ.get("CFLAME_SANITIZE")
CHECKED = (f"-fsanitize={SANITIZERS}", "-fno-sanitize-recover=all") if SANITIZERS else ()
STATIC = (*STRICT, *HEADERS, *CHECKED, BUILD / "lib" / "libcflame.a")
SHARED = (*STRICT, *HEADERS, *CHECKED, f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lcflame")


def play(case, status=0):
    result = subprocess.run([program("spans.c", *STATIC), case], capture_output=True, timeout=60)
    assert (result.returncode, result.stderr) == (status, b"")
    return result.stdout


def stacks(path, *options):
    """The weight of each stack, without its thread."""
    folded = parse_folded(run("cflame-collapse", *options, path).stdout)
    return {";".join(stack[1:]): weight for stack, weight in folded.items()}


def calls(path, *options):
    return stacks(path, "--weight", "samples", *options)


def pairs(count):
    return {"outer": count, "outer;inner": count}


@pytest.fixture
def example():
    subprocess.run([program(EXAMPLE, *SHARED)], check=True)
    return Path("spans.mm_profdata")


def test_the_example_records_every_kind_of_event(example):
    assert calls(example) == {"compile": 2, "compile;parse": 2}
    assert stacks(example, "--event-filter", "instant") == {"cache miss;parser.c": 1}
    sizes = stacks(example, "--event-filter", "integer")
    assert sizes == {"object size;main.c": 6144, "object size;parser.c": 8192}
    assert example.stat().st_mode & 0o777 == 0o600


def test_arguments_are_shown_on_request(example):
    frames = ["compile(main.c)", "compile(parser.c)"]
    expected = {frame + callee: 1 for frame in frames for callee in ("", ";parse")}
    assert calls(example, "--span-arguments") == expected


def test_instants_keep_their_times(example):
    instants = ("--event-filter", "instant")
    assert stacks(example, *instants, "--time", "0..100") == {"cache miss;parser.c": 1}
    trace = json.loads(run("cflame-render", "--format", "trace", *instants, example).stdout)
    assert "not" not in trace["otherData"]["title"]
    assert "cache miss" in [event["name"] for event in trace["traceEvents"]]


def test_compiled_away_they_need_no_library():
    executable = program(EXAMPLE, *STRICT, *HEADERS, "-DCFLAME_NO_SPANS")
    subprocess.run([executable], check=True)
    assert not Path("spans.mm_profdata").exists()
    assert b"cache miss" not in executable.read_bytes()


@pytest.mark.parametrize("compiler", ["gcc -xc -std=c99", "clang -xc -std=c99",
                                      "g++ -xc++ -std=c++11", "clang++ -xc++ -std=c++11"])
def test_the_header_suits_older_standards(compiler):
    source = '#include <cflame.h>\nint main(void) { CFLAME_SCOPE("a"); CFLAME_SCOPE("b"); }\n'
    subprocess.run([*compiler.split(), *STRICT, *HEADERS, "-fsyntax-only", "-"], input=source,
                   text=True, check=True)


def test_guards_in_cplusplus():
    subprocess.run([program("spans_guards.cc", *SHARED)], check=True)
    assert calls("out") == {"main": 1, "main;fail": 1, "main;catch": 1}
    assert stacks("out", "--event-filter", "instant") == {f"caught;{'x' * 40};again": 1, "bare": 1}


@pytest.mark.parametrize("clock", ["cycle-counter", "system-clock"])
def test_lengths_and_metadata_are_true(clock):
    least, most, pid = map(int, play(clock).split())
    assert least * 0.999 <= stacks("out")["sleep"] <= most * 1.001
    data = Path("out").read_bytes()
    metadata = json.loads(data[data.index(b'{ "start_time"'):].partition(b"\xff")[0])
    assert (metadata["cmd"], metadata["process_id"]) == ('my"tool\\ -x ?', pid)
    assert abs(metadata["start_time"] / 1e9 - Path("out").stat().st_mtime) < 60


def test_names_come_early_late_or_never_and_stay_text():
    play("names")
    expected = {"renamed": 1, "bulk": 2, "[kind]": 1, "early": 1, "é?? ?????😀??": 1, "€" * 1365: 1}
    assert calls("out") == expected | {f"name {i}": 2 for i in range(20000)}
    assert stacks("out", "--event-filter", "integer") == {"huge": 2**48 - 1}


def test_pausing_and_a_second_recording():
    play("switching")
    assert calls("out") == pairs(100) | {"across the pause": 1}
    assert calls("second") == pairs(1000)


def test_threads_that_come_and_go_lose_and_repeat_nothing():
    play("threads")
    assert calls("out") == pairs(20 * 5000) | {"destructor": 20}
    by_thread = run("cflame-collapse", "--tid", "--weight", "samples", "out")
    assert sorted(parse_folded(by_thread.stdout).values()) == [1] * 20 + [5000] * 40
    assert by_thread.stderr == ""


def test_a_child_leaves_its_parents_file_alone():
    play("forks")
    assert calls("out") == {"fork": 10}
    assert calls("child") == pairs(7)


def test_forking_with_an_allocator_that_guards_forks_too():
    executable = program("spans_allocator.c", *STATIC, "-Wl,--wrap=malloc,--wrap=free")
    subprocess.run([executable], check=True)


def test_a_full_disk_is_an_error_and_leaves_what_fitted():
    play("full-disk")
    assert calls("out")["outer;inner"] > 6000
    assert "not finished" in run("cflame-collapse", "out").stderr


def test_a_closed_pipe_does_not_end_the_host():
    play("closed-pipe")


def test_a_descriptor_that_the_host_took_over_is_left_alone():
    play("reused-descriptor")
    assert Path("own").read_bytes() == b""


def test_a_host_without_standard_output_does_not_print_into_the_file():
    play("closed-output")
    assert b"stray" not in Path("out").read_bytes() and calls("out") == pairs(10)


def test_a_killed_process_leaves_all_up_to_its_last_flush():
    play("killed", status=-signal.SIGKILL)
    assert calls("out") == pairs(10000)
