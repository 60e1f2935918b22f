"""From perf.data to SVG for a program with over 200 MB of debug information."""

import os

from scripts.bench import programs
from scripts.bench.bench import Bench, duration, print_table, ratio, size
from scripts.bench.suites.perf_data import RECORD, contenders

DEBUG_BYTES = 250_000_000


def link_large_program(bench: Bench) -> None:
    """Links one unit many times, much as a large program repeats its templates in every unit."""
    programs.prepare("g++", bench.scratch)
    bench.execute("g++ -O2 -g -c containers.cc")
    bench.execute("g++ containers.o -o once")
    bench.execute("g++ -Wl,-z,muldefs containers.o containers.o -o twice")
    once, twice = ((bench.scratch / name).stat().st_size for name in ("once", "twice"))
    copies = ["containers.o"] * (DEBUG_BYTES // (twice - once) + 1)
    bench.execute(["g++", "-Wl,-z,muldefs", *copies, "-o", "large"])


def run(bench: Bench) -> None:
    link_large_program(bench)
    chains = ["--user-callchains"] if os.geteuid() != 0 else []
    bench.execute([*RECORD.split(), *chains, "--no-buildid-cache", "--", "./large"])
    commands = contenders([])
    ours = bench.race({"cflame": commands["cflame"]})["cflame"]
    theirs = bench.execute(commands["perf"]) if "perf" in commands else None
    row = [size((bench.scratch / "large").stat().st_size), duration(ours)]
    row += [size(bench.peak_memory(commands["cflame"])), duration(theirs), ratio(theirs, ours)]
    header = ["Program's size", "cflame", "Peak memory", "perf + inferno", "Ratio"]
    print_table("From perf.data to SVG, with large debug information", header, [row])
