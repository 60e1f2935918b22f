"""Every reader and writer, by file and by pipe, on awkward shapes at three sizes.

A row is named like "deep dtrace>folded", and ROWS=REGEX chooses among the names."""

import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from scripts.bench.bench import Bench, Command, installed, print_table, ratio, size
from scripts.bench.synthetic import text
from scripts.bench.synthetic.files import FORMATS, Files
from scripts.bench.synthetic.shapes import SHAPES, SIZES

PEERS = {
    "perf>folded": "inferno-collapse-perf",
    "dtrace>folded": "inferno-collapse-dtrace",
    "folded>svg": "inferno-flamegraph",
}
WRITERS = ("svg", "html", "text", "json", "markdown", "pprof")
TIMELINE_WRITERS = ("speedscope", "trace")  # folded stacks have no order to give them

HEADER = ["Job", "Input", "Small", "Large", "Tenfold", "Growth", "Memory", "Growth", "inferno"]
LEGEND = """
Pairs are by file / by pipe, and times are in ms. Input, memory and the lead over inferno are those
of the tenfold size. Growth is from large to tenfold, by file."""


@dataclass(frozen=True)
class Job:
    reader: str
    writer: str

    def __str__(self) -> str:
        return f"{self.reader}>{self.writer}"

    def words(self) -> list[str]:
        # measureme's threads have no names, and so would become one.
        grouping = ["--group-by", "thread"] if self.reader == "measureme" else []
        command = "cflame-collapse" if self.writer == "folded" else "cflame-render"
        return [command, "--format", self.writer, *grouping]

    def commands(self, path: Path) -> dict[str, Command]:
        """A reader's folded stacks are discarded. Other output goes to a file or down a pipe."""
        piped = f"cat {shlex.quote(str(path))} | {shlex.join(self.words())}"
        if self.writer == "folded" and self.reader != "folded":
            return {"file": [*self.words(), path], "pipe": piped}
        return {"file": [*self.words(), path, "-o", "output"], "pipe": f"{piped} | cat"}


JOBS = [
    # Folding gives every span a line of its own, which for deep nests is gigabytes.
    *(Job(reader, "svg" if reader == "measureme" else "folded") for reader in FORMATS),
    *(Job("folded", writer) for writer in WRITERS),
    *(Job("perf", writer) for writer in TIMELINE_WRITERS),
]


def check(reader: str, files: Files) -> None:
    """A reader that missed frames would seem fast."""

    def stacks(lines: Iterable[str]) -> list[str]:
        weighty = (line.rstrip() for line in lines if not line.endswith(" 0"))
        return sorted(re.sub(r"^[^;]*|server`| \d+$", "", line) for line in weighty)

    path = files.path(reader)
    output = subprocess.check_output([*Job(reader, "folded").words(), path], text=True)
    if stacks(output.splitlines()) != stacks(text.folded(files.profile)):
        sys.exit(f"{path} was not read as the stacks that it was made from")


def milliseconds(times: Mapping[str, float]) -> str:
    pair = times["file"] * 1000, times["pipe"] * 1000
    return " / ".join(f"{time:.{1 if time < 10 else 0}f}" for time in pair)


def measure(bench: Bench, job: Job, files: Mapping[str, Files]) -> list[str]:
    check(job.reader, files["small"])
    paths = {name: files[name].path(job.reader) for name in SIZES}
    small, large, tenfold = (job.commands(path) for path in paths.values())
    large_peak = bench.peak_memory(large["file"])
    peak, piped_peak = (bench.peak_memory(command) for command in tenfold.values())
    if (peer := PEERS.get(str(job))) and installed(peer):
        to_file = " > output" if job.writer != "folded" else ""
        tenfold["peer"] = shlex.join([peer, str(paths["tenfold"])]) + to_file
    times = [bench.race(commands) for commands in (small, large, tenfold)]
    return [
        str(job),
        size(paths["tenfold"].stat().st_size),
        *map(milliseconds, times),
        ratio(times[2]["file"], times[1]["file"]),
        f"{peak / 1e6:.0f} / {piped_peak / 1e6:.0f} MB",
        ratio(peak, large_peak),
        ratio(times[2].get("peer"), times[2]["file"]),
    ]


def run(bench: Bench) -> None:
    for shape, generator in SHAPES.items():
        jobs = [job for job in JOBS if re.search(bench.rows, f"{shape} {job}")]
        if not jobs:
            continue
        with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
            files = {name: Files(bench, bench.kept or Path(folder), shape, name) for name in SIZES}
            rows = [measure(bench, job, files) for job in jobs]
        print_table(f"{shape}: {generator.__doc__}", HEADER, rows)
    print(LEGEND)
