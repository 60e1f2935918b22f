#!/usr/bin/python3
"""run.py BUILD SECONDS [TARGET...]: fuzzes each target in turn, and stops at the first find."""

import os
import re
import subprocess
import sys
from pathlib import Path

import seeds

# Inputs are small, so these are passed only by work that is out of all proportion to its input.
LIMITS = ["-timeout=10", "-malloc_limit_mb=300", "-rss_limit_mb=2048"]
SANITIZERS = {
    "ASAN_OPTIONS": "malloc_context_size=4:quarantine_size_mb=16",  # for speed
    "UBSAN_OPTIONS": "print_stacktrace=1",
}
LONGEST_INPUT = {"perf": 16384, "elf": 12288}


def fuzz(build, seconds, target):
    folder = build / "targets" / target
    seeds.write(target, folder)
    (folder / "corpus").mkdir(exist_ok=True)
    command = [
        build / "fuzzer",
        *LIMITS,
        f"-max_len={LONGEST_INPUT.get(target, 4096)}",
        f"-max_total_time={seconds}",
        f"-dict={Path(__file__).with_name('dictionary')}",
        f"-artifact_prefix={folder}/",
        folder / "corpus",
        folder / "seeds",
    ]
    environment = {**SANITIZERS, **os.environ, "FUZZ_TARGET": target}
    print(f"{target:10}", end="", flush=True)
    with open(folder / "log", "w+", errors="replace") as file:
        status = subprocess.run(command, env=environment, stderr=file).returncode
        file.seek(0)
        log = file.read()

    if status != 0:
        print("failed", re.split(r"^#\d+\t.*\n", log, flags=re.M)[-1], sep="\n", flush=True)
        find = re.search(r"Test unit written to (.*)", log)
        again = find and f"To see it again: FUZZ_TARGET={target} {build}/fuzzer {find[1]}"
        sys.exit(again or f"The whole log is {folder}/log")
    edges = re.search(r"DONE +cov: (\d+)", log)[1]
    runs, took = re.search(r"Done (\d+) runs in (\d+) second", log).groups()
    print(f"{int(runs):11,} runs in {took} s, {int(edges):,} edges, no finds")


def main(build, seconds, *targets):
    if unknown := set(targets) - set(seeds.TARGETS):
        sys.exit(f"ONLY: '{unknown.pop()}' is not one of: {' '.join(seeds.TARGETS)}")
    if not seconds.isdigit() or int(seconds) == 0:
        sys.exit(f"FUZZ_SECONDS: '{seconds}' is not a whole number above 0")
    for target in targets or seeds.TARGETS:
        fuzz(Path(build).resolve(), seconds, target)


if __name__ == "__main__":
    main(*sys.argv[1:])
