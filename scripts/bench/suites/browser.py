"""Loading, zooming and resetting graphs in Chromium. It needs scripts/install-node-packages."""

import json
import random
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from scripts.bench.bench import Bench, duration, installed, print_table

DRIVER = Path(__file__).resolve().parents[1] / "browser.js"
ACTIONS = ("load", "zoom", "reset")


def bushy_stacks() -> Iterator[str]:
    """About three million nodes."""
    dice = random.Random(1)
    for _ in range(215_000):
        names = [f"f{depth}_{int(dice.paretovariate(1.1)) % 500}" for depth in range(24)]
        yield f"{';'.join(names)} {dice.randint(1, 9)}\n"


def deep_stacks() -> Iterator[str]:
    """A recursion 10,000 deep, with work on the way down."""
    for depth in range(50, 10_001, 50):
        yield f"main;{'descend;' * (depth - 2)}work 1\n"


def measure(bench: Bench, name: str, tools: Sequence[str]) -> list[list[str]]:
    for tool in tools:
        bench.execute(f"{tool} stacks.folded > {tool}.svg")
    command = ["node", str(DRIVER), str(bench.runs), *(f"{tool}.svg" for tool in tools)]
    results = json.loads(subprocess.check_output(command, cwd=bench.scratch))
    return [
        [name, tool, *(duration(times[action]) for action in ACTIONS)]
        for tool, times in zip(tools, results)
    ]


def run(bench: Bench) -> None:
    peers = [peer for peer in ("flamegraph.pl", "inferno-flamegraph") if installed(peer)]
    rows = []
    for text in bench.inputs(".perf"):
        bench.execute(["cflame-collapse", text, "-o", "stacks.folded"])
        rows += measure(bench, text.stem, ["cflame-render", *peers])
    for name, stacks in (("3 million nodes", bushy_stacks()), ("10,000 deep", deep_stacks())):
        (bench.scratch / "stacks.folded").write_text("".join(stacks))
        rows += measure(bench, name, ["cflame-render"])
    print_table("In Chromium", ["Input", "Drawn by", "Load", "Zoom", "Reset"], rows)
