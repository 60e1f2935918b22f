"""Exporting perf text, against the time that inferno takes only to fold it."""

from scripts.bench.bench import Bench, Command, duration, installed, print_table, ratio, size

SUFFIXES = {"pprof": ".pb.gz", "speedscope": ".speedscope.json", "trace": ".trace.json"}
PEER = "inferno-collapse-perf"


def run(bench: Bench) -> None:
    rows = []
    for path in bench.inputs(".perf"):
        commands: dict[str, Command] = {
            name: ["cflame-render", path, "-o", f"out{suffix}"] for name, suffix in SUFFIXES.items()
        }
        commands["pprof, read back"] = ["cflame-collapse", "out.pb.gz"]
        times = bench.race({**commands, **({PEER: [PEER, path]} if installed(PEER) else {})})
        for name in commands:
            written = bench.scratch / f"out{SUFFIXES.get(name, '.pb.gz')}"
            figures = [duration(times[name]), duration(times.get(PEER))]
            figures += [ratio(times.get(PEER), times[name]), size(written.stat().st_size)]
            rows.append([path.stem, name, *figures])
    header = ["Input", "Format", "cflame", "inferno folds it in", "Faster by", "File"]
    print_table("Exports", header, rows)
