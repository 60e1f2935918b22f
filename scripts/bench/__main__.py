"""Runs the benchmark suites. Each module in suites/ has a `run(bench)` that prints its tables."""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

from scripts.bench.bench import Bench


def main() -> None:
    suites = sorted(path.stem for path in Path(__file__).with_name("suites").glob("*.py"))
    parser = argparse.ArgumentParser(prog="make bench")
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--inputs", type=Path, help="a folder of *.perf and *.dtrace text")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--rows", default="", help="a pattern for the rows of `shapes` to run")
    parser.add_argument("--keep", type=Path, help="a folder to keep the inputs of `shapes` in")
    parser.add_argument("suite", nargs="*", help=", ".join(suites))
    arguments = parser.parse_args()
    for unknown in set(arguments.suite) - set(suites):
        parser.error(f"'{unknown}' is not one of: {', '.join(suites)}")

    build = arguments.build.resolve()
    os.environ["PATH"] = f"{build / 'bin'}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory(prefix="cflame-bench-") as scratch:
        inputs = arguments.inputs and arguments.inputs.resolve()
        kept = arguments.keep and arguments.keep.resolve()
        if kept:
            kept.mkdir(parents=True, exist_ok=True)
        bench = Bench(build, Path(scratch), inputs, arguments.runs, arguments.rows, kept)
        for suite in arguments.suite or suites:
            importlib.import_module(f"scripts.bench.suites.{suite}").run(bench)


main()
