"""What the suites share: inputs, interleaved timing and tables."""

import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from scripts.bench import programs

# A list is run directly. A string goes through sh, for pipes and redirections.
Command = str | Sequence[str | Path]


def words_of(command: Command) -> list[str]:
    return ["sh", "-c", command] if isinstance(command, str) else [str(word) for word in command]


def installed(*names: str) -> bool:
    return all(shutil.which(name) for name in names)


@dataclass
class Bench:
    build: Path  # its commands are first on PATH
    scratch: Path  # where commands run; removed afterwards
    given_inputs: Path | None
    runs: int
    rows: str  # a pattern, for suites that name their rows
    kept: Path | None  # where generated inputs stay, to be profiled and used again

    def execute(self, command: Command) -> float:
        """Runs a command, discarding its output, and returns the seconds that it took."""
        words = words_of(command)
        start = time.perf_counter()
        result = subprocess.run(
            words,
            cwd=self.scratch,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        seconds = time.perf_counter() - start
        if result.returncode != 0:
            sys.exit(f"{command} failed:\n{result.stderr.decode(errors='replace')}")
        return seconds

    def race(self, commands: Mapping[str, Command], runs: int | None = None) -> dict[str, float]:
        """Returns each command's median time. They take turns, so that drift hits all alike."""
        times: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(runs or self.runs):
            for name, command in commands.items():
                times[name].append(self.execute(command))
        return {name: statistics.median(seconds) for name, seconds in times.items()}

    def peak_memory(self, command: Command) -> int:
        """Returns the largest resident size, in bytes, of any one of the command's processes."""
        report = self.scratch / "peak"
        self.execute(["/usr/bin/time", "-f", "%M", "-o", report, *words_of(command)])
        return int(report.read_text()) * 1024

    def inputs(self, suffix: str) -> list[Path]:
        """Returns the large inputs with this suffix: those given, or else our own recordings."""
        folder = self.given_inputs or self.record_inputs()
        return sorted(folder.glob(f"*{suffix}"))

    def record_inputs(self) -> Path:
        folder = self.build / "bench-inputs"
        folder.mkdir(exist_ok=True)
        for name in programs.NAMES:
            if not (folder / f"{name}.perf").exists():
                print(f"Recording {folder / name}.perf", file=sys.stderr)
                record = "perf record -F 9973 -m 4M --user-callchains --call-graph dwarf,16384 --"
                self.execute([*record.split(), *programs.prepare(name, self.scratch)])
                self.execute("perf script --no-inline > recorded")
                shutil.move(self.scratch / "recorded", folder / f"{name}.perf")
        return folder


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1000:.{0 if seconds >= 0.01 else 2}f} ms"


def size(count: int | None) -> str:
    if count is None:
        return "-"
    return f"{count / 1e6:.1f} MB" if count >= 1e6 else f"{count / 1e3:.0f} KB"


def ratio(theirs: float | None, ours: float) -> str:
    """How many times ours goes into theirs. A peer that is not installed gives a dash."""
    return "-" if theirs is None or ours <= 0 else f"{theirs / ours:.1f}×"


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints a table in Markdown, with its columns lined up."""
    widths = [max(len(row[i]) for row in [header, *rows]) for i in range(len(header))]
    print(f"\n### {title}\n")
    for row in [header, ["-" * width for width in widths], *rows]:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |")
    sys.stdout.flush()
