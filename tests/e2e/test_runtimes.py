"""Whole, named stacks from each language runtime."""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from harness import PROGRAMS, need, need_linux_build, parse_folded, program, run, share
from perf_files import record_output, share_matching

SOURCES = PROGRAMS / "runtimes"
NODE_FLAGS = "--perf-basic-prof --interpreted-frames-native-stack"
JAVA_FLAGS = "-XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit"


def runs(name):
    """A version manager puts names on PATH that lead nowhere."""
    if not shutil.which(name):
        return False
    return subprocess.run([name, "-V"], capture_output=True).returncode == 0


NEWER_PYTHONS = list(filter(runs, (f"python3.{minor}" for minor in range(12, 20))))


def tool(name):
    need(shutil.which(name), name)
    return name


def profile(folder, *command):
    """Returns the stacks and the messages, and removes the files that the runtime left in /tmp."""
    telling_pid = ["sh", "-c", 'echo $$; exec "$@"', "sh", *command]
    flags = ["--call-graph", "dwarf,65528", "-k", "mono", "-m", "2M"]
    pid = int(record_output(folder, telling_pid, flags))
    try:
        result = run("cflame-collapse", folder / "perf.data")
    finally:
        for name in f"perf-{pid}.map", f"jit-{pid}.dump":
            Path("/tmp", name).unlink(missing_ok=True)
    return parse_folded(result.stdout), result.stderr


def assert_whole_and_named(stacks, pattern):
    assert share(stacks, "[truncated]") < 3
    assert share_matching(stacks, pattern) > 10


@pytest.mark.parametrize("link_flags", ["", "-s -w"], ids=["as built", "stripped"])
def test_go(tmp_path, link_flags):
    cache = {"GOCACHE": str(tmp_path.parent / "go-cache"), "GOPATH": str(tmp_path / "go")}
    build = [tool("go"), "build", "-ldflags", link_flags, "-o", "busy", SOURCES / "busy.go"]
    subprocess.run(build, cwd=tmp_path, env=os.environ | cache, check=True)
    stacks, _ = profile(tmp_path, "./busy", 600)
    assert_whole_and_named(stacks, r"^busy;runtime.goexit;.*;main.main;main.hotLoop;main.mix")


def test_rust(tmp_path):
    subprocess.run([tool("rustc"), "-O", "-g", SOURCES / "busy.rs"], cwd=tmp_path, check=True)
    stacks, _ = profile(tmp_path, "./busy", 300)
    assert_whole_and_named(stacks, r"_start;.*;busy::main;busy::hot_loop")


def test_node_has_one_frame_for_all_tiers_of_a_function(tmp_path):
    command = [tool("node"), *NODE_FLAGS.split(), SOURCES / "busy.js", 600]
    stacks, messages = profile(tmp_path, *command)
    assert_whole_and_named(stacks, r"_start;.*hotLoop \S*busy.js")
    assert len({frame for stack in stacks for frame in stack if "hotLoop" in frame}) == 1
    assert NODE_FLAGS not in messages


def test_node_without_its_flags_is_told_them(tmp_path):
    assert NODE_FLAGS in profile(tmp_path, tool("node"), SOURCES / "busy.js", 200)[1]


def test_java_with_and_without_its_flags(tmp_path):
    subprocess.run([tool("javac"), "-d", tmp_path, SOURCES / "Busy.java"], check=True)
    stacks, messages = profile(tmp_path, "java", *JAVA_FLAGS.split(), "Busy", 1000)
    assert_whole_and_named(stacks, r"Busy.hotLoop")
    assert JAVA_FLAGS not in messages
    assert JAVA_FLAGS in profile(tmp_path, "java", "Busy", 200)[1]


def test_python_trampolines_without_frame_pointers(tmp_path):
    python = shutil.copy(program("runtimes/trampoline.c"), tmp_path / "python3.12")
    stacks, messages = profile(tmp_path, python, "with a map")
    assert_whole_and_named(stacks, r"_start;.*;main;py::hot_loop:busy.py;evaluate")
    assert "-X perf" not in messages
    assert re.search("-X perf.*PYTHONPERFSUPPORT=1", profile(tmp_path, python)[1])


def test_a_forked_child_has_the_names_of_its_parents_generated_code(tmp_path):
    python = shutil.copy(program("runtimes/trampoline.c"), tmp_path / "python3.12")
    stacks, messages = profile(tmp_path, python, "with a map", "in a child")
    assert_whole_and_named(stacks, r"_start;.*;main;py::hot_loop:busy.py;evaluate")
    assert "-X perf" not in messages


@pytest.mark.parametrize("way", ["file", "copy", "pipe"])
def test_the_map_of_an_earlier_process_is_not_used_without_a_clock(tmp_path, way):
    def names():
        data = tmp_path / "perf.data"
        if way == "pipe":
            return run("cflame-collapse", input=data.read_bytes()).stdout.decode()
        return run("cflame-collapse", shutil.copy(data, "copy") if way == "copy" else data).stdout

    python = shutil.copy(program("runtimes/trampoline.c"), tmp_path / "python3.12")
    pid = int(record_output(tmp_path, ["sh", "-c", 'echo $$; exec "$0" "with a map"', python]))
    names_file = Path(f"/tmp/perf-{pid}.map")
    try:
        assert "py::hot_loop" in names()
        age = 60 + time.monotonic() / 100
        os.utime(names_file, (time.time() - age,) * 2)
        assert "py::hot_loop" not in names()
    finally:
        names_file.unlink()


def test_the_map_of_an_earlier_process_is_not_used_for_one_that_was_running():
    need_linux_build("perf")
    endless = "function hotLoop() { for (;;); } fs.writeSync(1, 'ready\\n'); hotLoop()"
    command = [tool("node"), "--always-sparkplug", "-e", endless]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as node:
        names_file = Path(f"/tmp/perf-{node.pid}.map")
        try:
            node.stdout.readline()
            maps = Path(f"/proc/{node.pid}/maps").read_text()
            names_file.write_text("".join(f"{start} {int(end, 16) - int(start, 16):x} everywhere\n"
                                          for start, end in re.findall(r"(\w+)-(\w+) r.x", maps)))
            for age, is_used in (0, True), (60, False):
                os.utime(names_file, (time.time() - age,) * 2)
                run("cflame", "--pid", node.pid, "-d", "0.3", "-o", "out.folded")
                assert ("everywhere" in Path("out.folded").read_text()) == is_used
        finally:
            node.kill()
            names_file.unlink(missing_ok=True)


def test_other_generated_code_in_python_is_no_trampoline(tmp_path):
    python = shutil.copy(program("runtimes/trampoline.c", "-DORDINARY"), tmp_path / "python3.12")
    stacks, _ = profile(tmp_path, python, "with a map")
    assert_whole_and_named(stacks, r"_start;.*;main;kernel;evaluate")


if NEWER_PYTHONS:

    def test_python(tmp_path):
        stacks, _ = profile(tmp_path, NEWER_PYTHONS[-1], "-X", "perf", SOURCES / "busy.py", 400)
        assert_whole_and_named(stacks, r"_start;.*;py::<module>.*;py::hot_loop")
