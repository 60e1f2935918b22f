"""Folding text: cflame-collapse against inferno, from files and through pipes."""

import shlex
import sys
from pathlib import Path

from scripts.bench.bench import Bench, Command, duration, installed, print_table, ratio, size

OURS = "cflame-collapse"

# What a pipe costs with nothing to do at its end, once enlarged as cflame enlarges it.
DRAIN = """
import fcntl, os
if hasattr(fcntl, "F_SETPIPE_SZ"):
    fcntl.fcntl(0, fcntl.F_SETPIPE_SZ, 1 << 20)
block = bytearray(256 << 10)
while os.readv(0, [block]):
    pass
"""


def tools(path: Path) -> dict[str, str]:
    peer = f"inferno-collapse-{path.suffix[1:]}"
    return {"ours": OURS} | ({"peer": peer} if installed(peer) else {})


def comparison(times: dict[str, float]) -> list[str]:
    ours, peer = times["ours"], times.get("peer")
    return [duration(ours), duration(peer), ratio(peer, ours)]


def from_file(bench: Bench, path: Path, runs: int | None = None) -> list[str]:
    commands: dict[str, Command] = {name: [tool, path] for name, tool in tools(path).items()}
    peaks = {name: bench.peak_memory(command) for name, command in commands.items()}
    times = bench.race(commands | {"floor": ["wc", "-l", path]}, runs)
    row = [path.name, size(path.stat().st_size), *comparison(times), duration(times["floor"])]
    return [*row, size(peaks["ours"]), size(peaks.get("peer"))]


def through_pipe(bench: Bench, path: Path) -> list[str]:
    readers = tools(path) | {"floor": shlex.join([sys.executable, "-S", "-c", DRAIN])}
    source = shlex.join(["cat", str(path)])
    times = bench.race({name: f"{source} | {reader}" for name, reader in readers.items()})
    return [path.name, *comparison(times), duration(times["floor"])]


def head(bench: Bench, path: Path, name: str, length: int) -> Path:
    """Copies the samples that start within the first `length` bytes."""
    with path.open("rb") as file:
        text = file.read(length)
        while not text.endswith(b"\n\n") and (line := file.readline()):
            text += line
    (bench.scratch / name).write_bytes(text)
    return bench.scratch / name


def as_dtrace(bench: Bench, path: Path) -> Path:
    """Prints a recording's stacks as dtrace would, for machines that have no dtrace."""
    folded, target = bench.scratch / "stacks.folded", bench.scratch / f"{path.stem}.dtrace"
    bench.execute([OURS, "--weight", "samples", "-o", folded, path])
    with folded.open("rb") as lines, target.open("wb") as out:
        out.write(b"CPU     ID                    FUNCTION:NAME\n  0  64091  :tick-60s\n\n")
        for line in lines:
            stack, count = line.rsplit(b" ", 1)
            module, *frames = stack.split(b";")
            out.write(b"\n")
            out.writelines(b"%14s%s`%s+0x1c\n" % (b"", module, name) for name in reversed(frames))
            out.write(b"%17d\n" % int(count))
    return target


def growth(bench: Bench, path: Path) -> list[list[str]]:
    once = head(bench, path, "once.perf", 30_000_000)
    tenfold = bench.scratch / "tenfold.perf"
    tenfold.write_bytes(once.read_bytes() * 10)
    commands: dict[str, Command] = {file.name: [OURS, file] for file in (once, tenfold)}
    times = bench.race(commands)
    return [
        [name, duration(times[name]), size(bench.peak_memory(command))]
        for name, command in commands.items()
    ]


def run(bench: Bench) -> None:
    perf = bench.inputs(".perf")
    dtrace = [*bench.inputs(".dtrace"), as_dtrace(bench, perf[0])]
    compared = ["cflame", "inferno", "Ratio"]

    rows = [from_file(bench, path) for path in [*perf, *dtrace]]
    rows.append(from_file(bench, head(bench, perf[0], "small.perf", 4000), bench.runs * 30))
    header = ["Input", "Size", *compared, "wc -l", "Memory: cflame", "inferno"]
    print_table("Folding a file", header, rows)

    rows = [through_pipe(bench, path) for path in perf]
    print_table("Folding through a pipe", ["Input", *compared, "The pipe alone"], rows)
    print_table("The same stacks ten times", ["Input", "Time", "Memory"], growth(bench, perf[0]))
