"""Stacks that real perf copied, through every awkward kind of frame."""

import shutil
import struct
import subprocess

import pytest
from harness import need, need_linux_build, program, run, share
from perf_files import DWARF, IS_ROOT, record, record_output, share_matching, stacks_of


def awkward(*flags):
    return program("stacks/awkward.c", "-fno-builtin", "-fno-ipa-cp", "-fno-ipa-sra", *flags)


def assert_whole(stacks, function):
    assert share(stacks, function) > 50
    assert share(stacks, function, "[truncated]") == 0


@pytest.mark.parametrize(
    "place, pattern",
    [
        ("vdso", r"^awkward;_start;.*;main;read_clock;\w*clock_gettime;."),
        ("signal", r";main;be_interrupted;.*raise;.*;handler;burn"),
        ("thread", r"^helper;.*;in_thread;burn"),
        ("child", r"^awkward;_start;.*;main;in_child;burn"),
        ("realigned", r"^awkward;_start;.*;main;realign;burn"),
    ],
)
def test_a_stack_reaches_its_root(tmp_path, place, pattern):
    stacks = stacks_of(record(tmp_path, [awkward(), place]))
    assert share_matching(stacks, pattern) > 70
    assert share_matching(stacks, r"\[truncated\].*;(burn|read_clock)") == 0


@pytest.mark.parametrize("linker", ["bfd", "lld", "mold"])
def test_a_stub_has_its_caller(tmp_path, linker):
    need(shutil.which(f"ld.{linker}"), linker)
    stacks = stacks_of(record(tmp_path, [awkward(f"-fuse-ld={linker}"), "stub"]))
    assert_whole(stacks, "stop_in_stub")
    assert share_matching(stacks, r"_start;.*;main;stop_in_stub;labs@plt;.*restore_table;burn") > 70


@pytest.mark.parametrize(
    "flags",
    [
        ["-static", "-Wl,--no-warnings"],
        ["-no-pie"],
        ["-fno-asynchronous-unwind-tables", "-gz"],
        ["-fno-asynchronous-unwind-tables", "-g0", "-fno-omit-frame-pointer"],
    ],
    ids=["static", "fixed address", "debug_frame", "frame pointers alone"],
)
def test_a_stack_far_deeper_than_the_kernels_chains_is_whole(tmp_path, flags):
    stacks = stacks_of(record(tmp_path, [awkward(*flags), "deep", 200]))
    assert share_matching(stacks, r"^awkward;_start;.*;main(;recurse){201};burn") > 70


@pytest.mark.parametrize("flags", [DWARF, ["-g"]], ids=["stack copy", "chain limit"])
def test_a_stack_that_was_cut_is_marked(tmp_path, flags):
    command = [awkward("-fno-omit-frame-pointer"), "deep", 2000]
    stacks = stacks_of(record(tmp_path, command, flags))
    assert share_matching(stacks, r"^awkward;\[truncated\];recurse;") > 70
    assert share(stacks, "burn", "main") == 0


def test_libraries_loaded_in_turn_at_one_address_keep_their_names(tmp_path):
    names = ["first_loop", "other_loop"]
    plugins = [program("stacks/named_loop.c", "-shared", "-fPIC", f"-DNAME={n}") for n in names]
    stacks = stacks_of(record(tmp_path, [awkward(), "plugins", *plugins]))
    assert_whole(stacks, "load_each")
    assert all(share(stacks, "main", name) > 25 for name in names)


def test_a_hot_library_without_symbols_is_pointed_out(tmp_path):
    plugin = program("stacks/named_loop.c", "-shared", "-fPIC", "-s", "-Wl,-soname,libloop.so.1")
    result = run("cflame-collapse", record(tmp_path, [awkward(), "plugins", plugin]))
    assert ";main;load_each;enter;libloop.so.1+0x" in result.stdout
    assert f"{plugin} has no symbols" in result.stderr


def test_inline_frames_and_lines_are_optional(tmp_path):
    data = record(tmp_path, [program("known_shares.c"), 200])
    assert share(stacks_of(data), "three_tenths") > 15
    assert share(stacks_of("--no-inline", data), "three_tenths") == 0
    assert share_matching(stacks_of("--lines", data), r";half:\S*known_shares.c:\d+;") > 30


def test_waits_are_charged_to_the_stacks_that_waited(tmp_path):
    need(IS_ROOT, "root, to sample context switches")
    events = ["-e", "cpu-clock/freq=997/", "-e", "context-switches/period=1/", "--switch-events"]
    output = record_output(tmp_path, [program("stacks/waits.c")], [*events, *DWARF, "-m", "4M"])
    stacks = stacks_of("--wall", tmp_path / "perf.data")
    timings = dict(line.split() for line in output.decode().splitlines())
    for function in ["long_sleep", "short_sleeps"]:
        counted = sum(weight for stack, weight in stacks.items() if function in stack)
        assert counted == pytest.approx(int(timings[function]), rel=0.03)
    assert share_matching(stacks, r";usleep;.*;\[off-cpu\]$") > 90


def arm_stream(executable, snapshot):
    """A stream of one sample, from the registers and stack that the program wrote."""

    def framed(kind, body):
        body += bytes(-len(body) % 8)
        return struct.pack("<IHH", kind, 2, 8 + len(body)) + body

    registers, stack = snapshot[: 33 * 8], snapshot[33 * 8:]
    fields = 1 << 1 | 1 << 12 | 1 << 13  # task, registers, stack
    attribute = struct.pack("<IIQQQ48xQ8x", 1, 96, 0, 1, fields, 2**33 - 1)
    task, size = struct.pack("<ii", 7, 7), struct.pack("<Q", len(stack))
    mapping = struct.pack("<QQQ", 0x400000, executable.stat().st_size, 0) + bytes(executable)
    top_of_memory = struct.pack("<QQQ", 2**48 - 4096, 4096, 0) + b"[stack]"
    return b"".join(
        [
            b"PERFILE2" + struct.pack("<Q", 16),
            framed(64, attribute),
            framed(3, task + b"arm\0"),
            framed(1, task + mapping + b"\0"),
            framed(1, task + top_of_memory + b"\0"),
            framed(9, task + struct.pack("<Q", 2) + registers + size + stack + size),
        ]
    )


@pytest.mark.parametrize("protection", ["none", "pac-ret", "pac-ret+leaf+b-key"])
def test_an_arm_stack_is_unwound_on_any_machine(protection):
    need_linux_build("qemu-aarch64")
    flags = "--target=aarch64-linux-gnu -nostdlib -static -fuse-ld=lld -funwind-tables"
    flags += f" -Wl,--image-base=0x400000,-z,separate-code -mbranch-protection={protection}"
    executable = program("stacks/arm_snapshot.c", *flags.split(), compiler="clang")
    snapshot = subprocess.check_output(["qemu-aarch64", "-cpu", "max", executable])
    stacks = stacks_of("--no-inline", input=arm_stream(executable, snapshot))
    assert stacks == {("arm", "_start", "outer", "interrupted", "restorer", "handler", "leaf"): 1}
