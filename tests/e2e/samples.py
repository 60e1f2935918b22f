"""Made-up input whose right answers are known, and a name for each kind of output."""

import shutil
import subprocess

from harness import need

MILLISECOND = 1_000_000
SUFFIXES = "svg html folded txt json md pb.gz speedscope.json trace.json".split()
OUTPUTS = [f"out.{suffix}" for suffix in SUFFIXES]


def each_output(names=OUTPUTS):
    return [word for name in names for word in ("-o", name)]


def zstd(data):
    need(shutil.which("zstd"), "zstd")
    return subprocess.check_output(["zstd", "-c"], input=data)


def perf_text(samples, event="cpu-clock"):
    """One sample a millisecond. `samples` has ("name pid/tid", "root;leaf", count) in time order.

    A frame that ends in "!" is inlined into its caller.
    """
    lines, time = [], 100_000
    for thread, stack, count in samples:
        for _ in range(count):
            lines.append(f"{thread} {time / 1000:.6f}: {MILLISECOND} {event}: ")
            for frame in reversed(stack.split(";")):
                module = "inlined" if frame.endswith("!") else "/opt/shop"
                lines.append(f"\t    401000 {frame.rstrip('!')}+0x10 ({module})")
            lines.append("")
            time += 1
    return "\n".join(lines) + "\n"


SHOP = perf_text(
    [
        ("shop 10/10", "main;load;parse;parse;lex", 4),
        ("clerk-1 10/11", "run;serve;hash!", 3),
        ("clerk-1 10/12", "run;serve;secret_sauce", 2),
        ("clerk-2 20/20", "run;parse", 1),
    ]
)
