"""What --every costs while it runs, and how much it sends. RUNS=400 makes it last 20 minutes."""

import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from scripts.bench import programs
from scripts.bench.bench import Bench, print_table, size

SECONDS_A_RUN = 3
WINDOW = 10  # seconds

# A compiler driver, a compiler and an assembler start several times a second.
ENDLESS_BUILD = "while :; do gcc -O2 -c -o /dev/null primes.c; done"


@dataclass
class Reading:
    time: float
    cpu_time: float  # of cflame and perf
    memory: int
    descriptors: int


def cpu_time(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def read(cflame: int) -> Reading:
    children = Path(f"/proc/{cflame}/task/{cflame}/children").read_text().split()
    perf = [int(pid) for pid in children if Path(f"/proc/{pid}/comm").read_text() == "perf\n"]
    pages = int(Path(f"/proc/{cflame}/statm").read_text().split()[1])
    return Reading(
        time.monotonic(),
        sum(map(cpu_time, [cflame, *perf])),
        pages * os.sysconf("SC_PAGE_SIZE"),
        len(os.listdir(f"/proc/{cflame}/fd")),
    )


def table_row(bench: Bench, name: str, loop: str) -> list[str]:
    command = ["cflame", "-q", "--every", f"{WINDOW}s", "-o", f"{name}-%H%M%S.pb.gz"]
    with subprocess.Popen([*command, "--", "sh", "-c", loop], cwd=bench.scratch) as process:
        try:
            time.sleep(WINDOW)  # debug information loads once
            readings = [read(process.pid)]
            for _ in range(2):
                time.sleep(bench.runs * SECONDS_A_RUN / 2)
                readings.append(read(process.pid))
        finally:
            process.terminate()
    first, last = readings[0], readings[-1]
    windows = [path.stat().st_size for path in bench.scratch.glob(f"{name}-*.pb.gz")]
    return [
        name,
        f"{last.time - first.time:.0f} s",
        f"{100 * (last.cpu_time - first.cpu_time) / (last.time - first.time):.2f}%",
        " / ".join(size(reading.memory) for reading in readings),
        " / ".join(str(reading.descriptors) for reading in readings),
        size(round(statistics.median(windows))),
    ]


def run(bench: Bench) -> None:
    source = Path("examples/primes.c").read_text()
    (bench.scratch / "primes.c").write_text(source)
    service = " ".join(programs.prepare("c++", bench.scratch))
    loops = {"build": ENDLESS_BUILD, "c++": f"while :; do {service} >/dev/null; done"}
    print_table(
        f"Continuous profiling of one busy core, in {WINDOW} s windows",
        ["Program", "Time", "Core used", "Memory: start / middle / end", "Descriptors", "A window"],
        [table_row(bench, name, loop) for name, loop in loops.items()],
    )
