"""How much `--recorder preload` slows a program."""

import statistics

from scripts.bench import programs
from scripts.bench.bench import Bench, duration, print_table
from scripts.bench.suites.recording import prepare_folder, time_once

TOOLS = ("{}", "cflame -q --recorder preload -- {}")


def run(bench: Bench) -> None:
    prepare_folder(bench, None)
    rows = []
    for name in programs.NAMES:
        program = programs.prepare(name, bench.scratch / "run")
        runs = [
            [time_once(bench, tool, program, None) for tool in TOOLS] for _ in range(bench.runs)
        ]
        slowdown = statistics.median(ours.program / bare.program - 1 for bare, ours in runs)
        rows.append([
            name,
            duration(statistics.median(bare.program for bare, _ in runs)),
            f"{slowdown:+.1%}",
            duration(statistics.median(ours.added for _, ours in runs)),
        ])
    header = ["Program", "Its run, bare", "Slow-down", "Added outside its run"]
    print_table("The preload recorder", header, rows)
