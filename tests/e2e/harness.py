"""Running the built commands and reading what they write."""

import atexit
import functools
import os
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
PROGRAMS = ROOT / "tests" / "programs"
BUILD = Path(os.environ.get("CFLAME_BUILD", ROOT / "build"))
BIN = BUILD / "bin"
SANITIZED = bool(os.environ.get("CFLAME_SANITIZE"))
PORTABLE = bool(os.environ.get("CFLAME_PORTABLE"))
IN_CI = bool(os.environ.get("CI"))


def need(condition, what):
    """Skips a test that this machine cannot run. In CI, that is a failure."""
    if not condition:
        (pytest.fail if IN_CI else pytest.skip)(f"needs {what}")


def need_linux_build(tool):
    """For a test of the Linux-only parts, which do not exist in the portable build."""
    if PORTABLE:
        pytest.skip("not in the portable build")
    need(shutil.which(tool), tool)


@functools.cache
def public_folder():
    """A folder that lasts for the whole run and that every user can read."""
    folder = Path(tempfile.mkdtemp(prefix="cflame-tests-"))
    folder.chmod(0o755)
    atexit.register(shutil.rmtree, folder)
    return folder


@functools.cache
def program(source, *flags, compiler=None):
    """Compiles a file in tests/programs with -O2 -g and `flags`, once, and returns the executable.

    It is shared between tests: copy it before changing it.
    """
    source = PROGRAMS / source
    compiler = compiler or ("g++" if source.suffix == ".cc" else "gcc")
    need(shutil.which(compiler), compiler)
    folder = Path(tempfile.mkdtemp(dir=public_folder()))
    folder.chmod(0o755)
    executable = folder / source.stem
    standard = "-std=gnu++23" if source.suffix == ".cc" else "-std=gnu23"
    arguments = ["-O2", "-g", "-D_GNU_SOURCE", "-pthread", source, "-o", executable, *flags]
    subprocess.run([compiler, standard, *arguments], check=True)
    return executable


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
