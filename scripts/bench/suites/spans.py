"""What a span of libcflame's costs, against the two clock calls that measureme pays for one."""

import statistics

from scripts.bench.bench import Bench, print_table
from scripts.bench.programs import WORKLOADS

ROOT = WORKLOADS.parents[2]


def measure(bench: Bench, threads: int, clock: str) -> list[str]:
    runs = []
    for _ in range(bench.runs):
        bench.execute(f"./spans {threads} {clock} > costs")
        runs.append([float(word) for word in (bench.scratch / "costs").read_text().split()])
    calls, span, writing, off = (statistics.median(column) for column in zip(*runs))
    times = [f"{cost:.1f} ns" for cost in (calls, span, writing, off)]
    return [clock, str(threads), *times[:2], f"{span / calls:.2f}×", *times[2:]]


def run(bench: Bench) -> None:
    library = (bench.build / "lib").resolve()
    linking = [f"-L{library}", f"-Wl,-rpath,{library}", "-lcflame", "-pthread"]
    bench.execute(["cc", "-O2", f"-I{ROOT}", WORKLOADS / "spans.c", "-o", "spans", *linking])
    rows = [measure(bench, threads, clock) for clock in ("counter", "system") for threads in (1, 2)]
    header = ["Clock", "Threads", "Two clock_gettime calls", "A span", "Ratio"]
    print_table("Spans, with the shared library", header + ["Writing it", "Switched off"], rows)
