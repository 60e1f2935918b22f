"""From perf.data to SVG: cflame-render against perf script with inferno, and against samply."""

import os

from scripts.bench import programs
from scripts.bench.bench import Bench, Command, duration, installed, print_table, ratio, size

RECORD = "perf record -F 997 --call-graph dwarf,64000 -m 4M -o perf.data"


def contenders(flags: list[str]) -> dict[str, Command]:
    found: dict[str, Command] = {"cflame": ["cflame-render", *flags, "perf.data"]}
    if installed("inferno-collapse-perf", "inferno-flamegraph"):
        script = " ".join(["perf script -i perf.data", *flags])
        found["perf"] = f"{script} | inferno-collapse-perf | inferno-flamegraph"
    return found


def measure(bench: Bench, name: str) -> list[str]:
    chains = ["--user-callchains"] if os.geteuid() != 0 else []
    bench.execute([*RECORD.split(), *chains, "--", *programs.prepare(name, bench.scratch)])
    plain = contenders(["--no-inline"])
    if installed("samply"):
        plain["samply"] = "samply import --save-only -o peer.json perf.data".split()
    without = bench.race(plain)
    # With inline frames, perf script can take a minute.
    inline = {
        tool: bench.race({tool: command}, 1 if tool == "perf" else None)[tool]
        for tool, command in contenders([]).items()
    }
    row = [name, size((bench.scratch / "perf.data").stat().st_size)]
    for times in inline, without:
        ours, perf = times["cflame"], times.get("perf")
        row += [duration(ours), duration(perf), ratio(perf, ours)]
    return [*row, duration(without.get("samply")), ratio(without.get("samply"), without["cflame"])]


def run(bench: Bench) -> None:
    header = ["Program", "perf.data", "cflame", "perf + inferno", "Ratio"]
    header += ["--no-inline: cflame", "perf + inferno", "Ratio", "samply import", "Ratio"]
    print_table("From perf.data to SVG", header, [measure(bench, name) for name in programs.NAMES])
