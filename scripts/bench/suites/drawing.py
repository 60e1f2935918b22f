"""Drawing a flame graph, from folded stacks and from perf's text, beside inferno."""

from pathlib import Path

from scripts.bench.bench import Bench, Command, duration, installed, print_table, ratio, size

INFERNO = ("inferno-flamegraph", "inferno-collapse-perf")


def measure(bench: Bench, text: Path) -> tuple[list[str], list[str]]:
    bench.execute(["cflame-collapse", text, "-o", "stacks.folded"])
    commands: dict[str, Command] = {
        "ours": "cflame-render stacks.folded > ours.svg",
        "ours from text": f"cflame-render '{text}' > text.svg",
    }
    if installed(*INFERNO):
        commands["theirs"] = "inferno-flamegraph stacks.folded > theirs.svg"
        commands["theirs from text"] = (
            f"inferno-collapse-perf '{text}' | inferno-flamegraph > text.svg"
        )
    times = bench.race(commands)

    def row(case: str) -> list[str]:
        ours, theirs = times[f"ours{case}"], times.get(f"theirs{case}")
        return [text.stem, duration(ours), duration(theirs), ratio(theirs, ours)]

    files = [bench.scratch / "ours.svg", bench.scratch / "theirs.svg"]
    sizes = [size(file.stat().st_size if file.exists() else None) for file in files]
    return row("") + sizes, row(" from text")


def run(bench: Bench) -> None:
    rows = [measure(bench, text) for text in bench.inputs(".perf")]
    header = ["Input", "cflame-render", "inferno", "Speed-up"]
    sizes = ["cflame's file", "inferno's file"]
    print_table("Folded stacks to SVG", header + sizes, [row[0] for row in rows])
    print_table("perf's text to SVG", header, [row[1] for row in rows])
