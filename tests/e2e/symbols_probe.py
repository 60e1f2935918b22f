"""Asking lib/symbols about binaries, through tests/symbols/probe, and asking other tools too."""

import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import BUILD, PORTABLE, need, program

PROBE = BUILD / "symbols-probe"
linux_only = pytest.mark.skipif(PORTABLE, reason="lib/symbols is not in the portable build")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """Keeps the user's caches and servers out of the tests."""
    monkeypatch.setenv("PERF_BUILDID_DIR", str(tmp_path / "perf-cache"))
    monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(tmp_path / "debuginfod-cache"))
    monkeypatch.delenv("DEBUGINFOD_URLS", raising=False)


def tool(*command, **options):
    need(shutil.which(command[0]), command[0])
    return subprocess.run(
        list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options
    ).stdout


def ask(commands, *options):
    """The probe's answers, one for each command."""
    text = "".join(f"{command}\n" for command in commands)
    return tool(PROBE, *options, input=text, errors="replace", timeout=60).split("\n")[:-1]


@contextmanager
def conversation(*options):
    """A function that gives a running probe one command, and returns its answer."""
    with subprocess.Popen(
        [PROBE, "--interactive", *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as probe:

        def say(command):
            print(command, file=probe.stdin, flush=True)
            return probe.stdout.readline().rstrip("\n")

        try:
            yield say
            probe.stdin.close()
            assert probe.wait(timeout=60) == 0
        finally:
            probe.kill()


def chains(binary, addresses, *options, build_id="-"):
    """The frames at each address, outermost first."""
    commands = [f"open {Path(binary).absolute()} {build_id}", *(f"name {a:x}" for a in addresses)]
    opened, *answers = ask(commands, *options)
    assert opened.startswith("ok"), opened
    return [tuple(answer.split("\t")) for answer in answers]


def build_id_of(binary):
    return re.search(r"Build ID: (\w+)", tool("readelf", "-n", binary))[1]


def functions_of(binary):
    """Maps each function's symbol to its addresses."""
    rows = (line.split() for line in tool("llvm-nm", "-S", "--defined-only", binary).splitlines())
    return {
        row[3]: range(int(row[0], 16), int(row[0], 16) + int(row[1], 16))
        for row in rows
        if len(row) == 4 and row[2] in "tTwW"
    }


def section_of(binary, name):
    """A section's address, offset and size."""
    pattern = rf" {re.escape(name)} +\w+ +(\w+) (\w+) (\w+)"
    found = re.search(pattern, tool("readelf", "-SW", binary, stderr=subprocess.DEVNULL))
    return tuple(int(field, 16) for field in found.groups())


LAYERS = {("hidden",), ("hidden", "outer"), ("hidden", "outer", "inner")}


class Layers:
    """A private copy of a build of layers.c, and the addresses of its static function."""

    def __init__(self, *flags, compiler=None, path="layers"):
        self.original = program("layers.c", "-Wl,--build-id", *flags, compiler=compiler)
        self.path = Path(shutil.copy(self.original, path)).absolute()
        self.functions = functions_of(self.original)
        self.hidden = self.functions["hidden"]

    @property
    def build_id(self):
        return build_id_of(self.original)

    def chains(self, *options, **named):
        return set(chains(self.path, self.hidden, *options, **named))

    def grouped(self, name="layers"):
        """What chains() gives when only the unwind table knows the function."""
        return {(f"{name}+{self.hidden.start:#x}",)}

    def move_debug_info(self, destination):
        Path(destination).parent.mkdir(parents=True, exist_ok=True)
        tool("llvm-objcopy", "--only-keep-debug", self.original, destination)
        tool("llvm-strip", self.path)
