"""Running the built commands and reading what they write."""

import os
import subprocess
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
BUILD = Path(os.environ.get("CFLAME_BUILD", ROOT / "build"))
BIN = BUILD / "bin"
SANITIZED = bool(os.environ.get("CFLAME_SANITIZE"))
PORTABLE = bool(os.environ.get("CFLAME_PORTABLE"))
IN_CI = bool(os.environ.get("CI"))


def need(condition, what):
    """Skips a test that this machine cannot run. In CI, that is a failure."""
    if not condition:
        (pytest.fail if IN_CI else pytest.skip)(f"needs {what}")


def run(command, *arguments, status=0, timeout=120, **options):
    """Runs one of our commands and checks its exit status, unless `status` is None.

    Output is text, unless `input` is bytes or `text=False` is given.
    """
    if options.setdefault("text", not isinstance(options.get("input"), bytes)):
        options.setdefault("errors", "surrogateescape")
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    result = subprocess.run(
        [BIN / command, *map(str, arguments)], stderr=subprocess.PIPE, timeout=timeout, **options
    )
    assert "Sanitizer" not in str(result.stderr), result.stderr
    assert status is None or result.returncode == status, result.stderr
    return result


def parse_folded(text):
    """Maps each stack, as a tuple of frames from the root, to its weight."""
    stacks = Counter()
    for line in text.splitlines():
        stack, _, weight = line.rpartition(" ")
        stacks[tuple(stack.split(";"))] += int(weight)
    return stacks


def share(stacks, *frames):
    """The percentage of the weight that is in stacks with all these frames."""
    matching = sum(weight for stack, weight in stacks.items() if set(frames) <= set(stack))
    return 100 * matching / sum(stacks.values())
