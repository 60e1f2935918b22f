"""Recording with perf itself, and reading the result with cflame-collapse."""

import os
import re
import subprocess

from harness import need_linux_build, parse_folded, run

IS_ROOT = os.geteuid() == 0
DWARF = ("--call-graph", "dwarf,32768")


def perf(folder, *arguments, **options):
    """Runs perf in `folder`, and returns its output."""
    need_linux_build("perf")
    result = subprocess.run(
        ["perf", *map(str, arguments)], cwd=folder, capture_output=True, timeout=120, **options
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def record_output(folder, command, flags=DWARF, output="perf.data", **options):
    """Records in `folder`, and returns what the command wrote, or with "-" the stream."""
    flags = [*flags] if "-e" in flags else ["-e", "cpu-clock", "-F", "997", *flags]
    if not IS_ROOT and {"-g", "--call-graph"} & set(flags):
        flags.append("--user-callchains")
    quick = ["-q", "--no-bpf-event", "--no-buildid-cache"]
    return perf(folder, "record", *quick, *flags, "-o", output, "--", *command, **options)


def record(folder, command, flags=DWARF, **options):
    record_output(folder, command, flags, **options)
    return folder / "perf.data"


def stacks_of(*arguments, **options):
    text = run("cflame-collapse", *arguments, **options).stdout
    return parse_folded(text if isinstance(text, str) else text.decode())


def share_matching(stacks, pattern):
    """The percentage of the weight whose folded stack has a match for `pattern`."""
    matching = sum(stacks[stack] for stack in stacks if re.search(pattern, ";".join(stack)))
    return 100 * matching / sum(stacks.values())
