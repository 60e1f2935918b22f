"""Replays the fuzz targets' seeds, and what fuzzing has found, in the build under test."""

import os
import subprocess
import sys

import extremes
import pytest
from harness import BUILD, ROOT, need_linux_build

sys.path.append(str(ROOT / "tests" / "fuzz"))
import finds  # noqa: E402
import seeds  # noqa: E402

# Lines that show that the seeds get to the bottom of each parser.
SEEDS_GIVE = {
    "text": ["worker;main;read;do_syscall_64;schedule 4", "main;parse 3 5", "a;b 1"],
    "names": [
        "mycrate::foo;mycrate::foo;[_RNvCs1234_7mycrate3foo] 1",
        "MainThread;<module> (job.py);work (job.py) 370000000",
    ],
    "perf": [
        "app;[truncated];JS:spin /app/busy.js:3;schedule 5",
        "app;[off-cpu] 840",
        "qemu-aarch64;_start;[libc.so.6];[libc.so.6];main;outer;middle;leaf 46234514",
    ],
    "svg": ["main;parse 3 5"],
    "pprof": ["main;parse 3 5"],
    "measureme": ["app;parse;parse 30", "app;parse;main.c 5"],
    "lists": ["8000 first", "7000 second", "ffffffffc0a01000 ext4_iget [ext4]"],
    "go": ["main.outer:main.go:7;main.inner:main.go:9"],
    "elf": ["outside@plt", "__libc_start_main@plt", "outer"],
    "unwind": ["1000 1010 1020 1030 root", "1000 1010 1020 root"],
}


def replay(target, *paths):
    result = subprocess.run(
        [BUILD / "fuzz-replay", target, *paths], cwd=ROOT, capture_output=True, timeout=30
    )
    assert result.returncode == 0, os.fsdecode(result.stderr)
    return result.stdout


@pytest.mark.parametrize("target", seeds.TARGETS)
def test_seeds(target, tmp_path):
    need_linux_build("perf")
    lines = os.fsdecode(replay(target, *seeds.write(target, tmp_path))).splitlines()
    assert all("a differential has two" in line for line in lines if line.startswith("refused"))
    assert set(SEEDS_GIVE[target]) <= set(lines)


@pytest.mark.parametrize("name", finds.FINDS)
def test_find(name, tmp_path):
    need_linux_build("perf")
    target, choices, data, outcome = finds.FINDS[name]
    (tmp_path / "input").write_bytes(seeds.chosen(choices, data))
    assert replay(target, tmp_path / "input") == outcome


@pytest.mark.parametrize("start, level", [("_Z", "Z"), ("_Z1fI", "P"), ("_D1aF", "A")])
def test_symbol_too_deep_for_a_small_stack_stays_mangled(start, level):
    symbol = start + level * 8000
    result = extremes.capped("cflame-collapse", input=extremes.perf([([symbol], 1)]))
    assert result.stdout.decode() == f"kiln;{symbol} 1\n"
