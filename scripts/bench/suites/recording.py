"""From command to picture: cflame against what flamegraph-rs runs, and against samply."""

import os
import pwd
import shlex
import shutil
import statistics
import time
from dataclasses import dataclass

from scripts.bench import programs
from scripts.bench.bench import Bench, duration, installed, print_table, ratio

PEERS = ("inferno-collapse-perf", "inferno-flamegraph", "samply")


@dataclass
class Timing:
    added: float  # all the time outside the program's own run
    after: float  # from the program's exit to the finished output
    program: float  # the program's own run, which sampling slows


def tools() -> dict[str, str]:
    """Each tool's command line, with {} for the program."""
    found = {"bare": "{}", "cflame": "cflame -q -- {}"}
    if installed("inferno-collapse-perf", "inferno-flamegraph"):
        # Without --user-callchains, some kernels refuse an ordinary user.
        found["perf"] = (
            "perf record -F 997 --call-graph dwarf,64000 -g $CHAINS -o perf.data -- {} && "
            "perf script -i perf.data | inferno-collapse-perf | inferno-flamegraph > peer.svg"
        )
    if installed("samply"):
        found["samply"] = (
            "perf record -F 997 --call-graph dwarf,64000 -g $CHAINS -o perf.data -- {} && "
            "samply import --save-only -o peer.json perf.data"
        )
    return found


def time_once(bench: Bench, tool: str, program: list[str], user: str | None) -> Timing:
    folder = bench.scratch / "run"
    stamped = f"echo $EPOCHREALTIME > began; {shlex.join(program)}; echo $EPOCHREALTIME > ended"
    tidy = "cd run && rm -f began ended perf.data* *.svg *.json"
    line = f"{tidy} && date +%s.%N > launched && {tool}".format(shlex.join(["bash", "-c", stamped]))
    unprivileged = user or os.geteuid() != 0
    command = [
        "env",
        "LC_ALL=C",
        f"HOME={folder / 'home'}",
        f"PATH={folder / 'bin'}:{os.environ['PATH']}",
        f"CHAINS={'--user-callchains' if unprivileged else ''}",
        *("sh", "-c", line),
    ]
    if user:
        entry = pwd.getpwnam(user)
        ids = [f"--reuid={entry.pw_uid}", f"--regid={entry.pw_gid}", "--clear-groups"]
        command = ["setpriv", *ids, *command]
    bench.execute(command)
    finished = time.time()
    launched, began, ended = (
        float((folder / name).read_text()) for name in ("launched", "began", "ended")
    )
    return Timing(began - launched + finished - ended, finished - ended, ended - began)


def measure(bench: Bench, program: list[str], user: str | None) -> dict[str, Timing]:
    runs: dict[str, list[Timing]] = {name: [] for name in tools()}
    for _ in range(min(bench.runs, 3)):
        for name, tool in tools().items():
            # One run is enough of a peer that takes a minute.
            if not any(timing.after > 20 for timing in runs[name]):
                runs[name].append(time_once(bench, tool, program, user))
    return {
        name: Timing(
            statistics.median(timing.added for timing in timings),
            statistics.median(timing.after for timing in timings),
            statistics.median(timing.program for timing in timings),
        )
        for name, timings in runs.items()
    }


def table_row(name: str, timings: dict[str, Timing]) -> list[str]:
    ours, perf, samply = timings["cflame"], timings.get("perf"), timings.get("samply")
    return [
        name,
        " / ".join(duration(t.program) for t in (timings["bare"], ours, perf) if t),
        duration(ours.added),
        duration(perf.added if perf else None),
        ratio(perf.added if perf else None, ours.added),
        ratio(samply.added if samply else None, ours.added),
        duration(ours.after),
        duration(perf.after if perf else None),
        ratio(perf.after if perf else None, ours.after),
    ]


def prepare_folder(bench: Bench, user: str | None) -> None:
    """Makes a folder in which `user` can run every tool, wherever the tools were built."""
    folder = bench.scratch / "run"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(bench.build / "bin", folder / "bin")
    shutil.copytree(bench.build / "lib", folder / "lib")
    for peer in PEERS:
        if path := shutil.which(peer):
            shutil.copy(path, folder / "bin")
    (folder / "home").mkdir()
    if user:
        bench.scratch.chmod(0o755)
        shutil.chown(folder, user)
        shutil.chown(folder / "home", user)


def run(bench: Bench) -> None:
    header = ["Program", "Its run: bare / cflame / perf", "Added: cflame", "perf + inferno"]
    header += ["Ratio", "Ratio to samply", "After exit: cflame", "perf + inferno", "Ratio"]
    for user in [None, "nobody"] if os.geteuid() == 0 else [None]:
        prepare_folder(bench, user)
        rows = [
            table_row(name, measure(bench, programs.prepare(name, bench.scratch / "run"), user))
            for name in programs.NAMES
        ]
        who = "an ordinary user" if user or os.geteuid() != 0 else "root"
        print_table(f"From command to picture, as {who}", header, rows)
