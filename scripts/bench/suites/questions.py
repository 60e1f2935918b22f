"""What shaping and reports add to folding, and cflame-diff against inferno's."""

from pathlib import Path

from scripts.bench.bench import Bench, Command, duration, installed, print_table, ratio

PEER = "inferno-diff-folded"

# The patterns suit any profile, and leave most of it to be rebuilt and written.
QUESTIONS = [
    "--focus e",
    "--ignore alloc",
    "--root-at ^[a-m]",
    "--hide ^_",
    "--rename a=b",
    "--thread .",
    "--time 1ms..",
    "--fold-recursion",
    "--group-by none",
    "--reverse",
    "--format text",
    "--format json",
]


def added_costs(bench: Bench, text: Path) -> list[str]:
    commands: dict[str, Command] = {
        options: ["cflame-collapse", *options.split(), text] for options in ["", *QUESTIONS]
    }
    times = bench.race(commands)
    return [duration(times[""]), *(f"{times[name] / times[''] - 1:+.0%}" for name in QUESTIONS)]


def diff_rows(bench: Bench, text: Path) -> list[list[str]]:
    """The later side lacks the first second, so that the two differ as runs would."""
    bench.execute(["cflame-collapse", text, "-o", "before.folded"])
    bench.execute(["cflame-collapse", "--time", "1..", text, "-o", "after.folded"])
    rows = []
    for flag in ("", "-n", "-s"):
        arguments = [*flag.split(), "before.folded", "after.folded"]
        commands: dict[str, Command] = {"ours": ["cflame-diff", "--format=folded", *arguments]}
        times = bench.race(commands | ({"peer": [PEER, *arguments]} if installed(PEER) else {}))
        ours, peer = times["ours"], times.get("peer")
        rows.append([text.stem, flag, duration(ours), duration(peer), ratio(peer, ours)])
    return rows


def run(bench: Bench) -> None:
    texts = bench.inputs(".perf")
    columns = [["folding alone", *QUESTIONS], *(added_costs(bench, text) for text in texts)]
    header = ["Option", *(text.stem for text in texts)]
    print_table("Time added to folding perf text", header, list(zip(*columns)))
    rows = [row for text in texts for row in diff_rows(bench, text)]
    print_table("Folded diff", ["Input", "Flag", "cflame", "inferno", "Speed-up"], rows)
