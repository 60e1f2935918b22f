"""Running a command again and again, with another of its calls made to fail each time.

To save time, allocations with the same callers are tried once, and slow commands have only some of
their turns. CFLAME_FAULTS=callers gives them every turn, and CFLAME_FAULTS=all tries every call.
"""

import contextlib
import fcntl
import itertools
import os
import pty
import re
import resource
import shutil
import subprocess
import termios
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import BIN, PORTABLE, SANITIZED, program
from recording import PATIENCE, process_facts, wait_until

EFFORT = os.environ.get("CFLAME_FAULTS")
OLD = b"what was there before\n"

# What a message must say of each kind of fault. The others are no reason to fail.
CAUSES = {
    "memory": "out of memory|Cannot allocate memory",
    "thread": "cannot start",
    "size-limit": "File too large",
    "full-disk": "No space left",
    "bad-disk": "Input/output error",
}
WRITE_FAULTS = ["full-disk", "bad-disk", "short-write", "interruption", "full-pipe"]

with_faults = pytest.mark.skipif(
    SANITIZED or PORTABLE, reason="needs Linux, and a sanitizer wants the same calls for itself"
)


@dataclass
class Outcome:
    status: int
    stdout: bytes
    stderr: str
    files: dict  # all that is left in its folder, which is also its TMPDIR


def fault_environment(kind, turn, lasts=False):
    return {
        "LD_PRELOAD": str(program("faults.c", "-shared", "-fPIC")),
        "FAULT": kind,
        "FAULT_TURN": str(turn),
        "FAULT_MARKER": str(Path("struck").resolve()),
        **({"FAULT_LASTS": "1"} if lasts else {}),
        **({"FAULT_DEPTH": "7"} if kind == "memory" and EFFORT != "all" else {}),
    }


def turns(step=1):
    """Counts from 1, until there is a turn in which the fault has not struck."""
    for turn in itertools.count(1, 1 if EFFORT else step):
        yield turn
        if not os.path.exists("struck"):
            return
        os.rmdir("struck")


def limited(which, size):
    """For preexec_fn."""
    return lambda: resource.setrlimit(which, (size, size))


def processes_in(folder):
    def is_there(pid):
        try:
            return os.readlink(f"/proc/{pid}/cwd").startswith(str(folder)) and process_facts(pid)
        except OSError:
            return False

    return [pid for pid in os.listdir("/proc") if pid.isdigit() and is_there(pid)]


def attempt(command, existing=(), environment={}, input=b"", **options):
    """Runs the command in a new folder that holds the `existing` files."""
    folder = Path("attempt").resolve()
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name in existing:
        (folder / name).write_bytes(OLD)
        (folder / name).chmod(0o640)
    result = subprocess.run(
        [BIN / command[0], *map(str, command[1:])], cwd=folder, input=input, capture_output=True,
        env={**os.environ, "TMPDIR": str(folder), **environment}, timeout=PATIENCE, **options,
    )
    if command[0] == "cflame":
        wait_until(lambda: not processes_in(folder), "the recorder has gone")
    for name in existing:
        assert (folder / name).stat().st_mode & 0o777 & ~0o640 == 0, "others can now read it"
    files = {str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
             for path in folder.rglob("*")}
    return Outcome(result.returncode, result.stdout, result.stderr.decode(errors="replace"), files)


def outcomes(command, kind, existing=(), lasts=False, step=1, environment={}, **options):
    """Yields the outcome of each turn, of which there must be some."""
    for turn in turns(step if kind == "memory" else 1):
        fault = fault_environment(kind, turn, lasts)
        outcome = attempt(command, existing, environment | fault, **options)
        print(f"{kind} at turn {turn}: status {outcome.status}, {outcome.stderr!r}")
        yield outcome
    assert turn > 1, f"nothing could have the fault {kind}"


def assert_names_cause(outcome, kind, status):
    assert kind in CAUSES and outcome.status == status
    assert re.search(rf"^cflame[a-z-]*: .*({CAUSES[kind]})", outcome.stderr, re.M)


def assert_right_or_refused(outcome, right, kind):
    """For a command that gives the same bytes each time. Each file is whole: the old or the new."""
    assert right.status == 0 and OLD not in right.files.values(), right.stderr
    if outcome.status == 0:
        assert outcome == right
        return
    assert_names_cause(outcome, kind, 2)
    assert right.stdout.startswith(outcome.stdout)
    for name, contents in outcome.files.items():
        assert name in right.files and contents in (OLD, right.files[name]), name


def sweep(command, kind, existing=(), input=b"", **options):
    right = attempt(command, existing, input=input)
    for outcome in outcomes(command, kind, existing, input=input, **options):
        assert_right_or_refused(outcome, right, kind)


class Keyboard:
    """A controlling terminal for one command after another, which types the same keys to each."""

    def __init__(self, keys, once_shown):
        self.keys, self.cue, self.shown = keys, once_shown, b""
        self.ours, self.theirs = pty.openpty()
        termios.tcsetwinsize(self.theirs, (24, 100))
        self.modes = termios.tcgetattr(self.theirs)
        self.reader = threading.Thread(target=self.read)
        self.caught_up = threading.Semaphore(0)
        self.options = {
            "start_new_session": True,
            "preexec_fn": lambda: fcntl.ioctl(self.theirs, termios.TIOCSCTTY, 0),
            "environment": {"TERM": "xterm"},
        }

    def __enter__(self):
        self.reader.start()
        return self

    def __exit__(self, *_):
        os.close(self.theirs)
        self.reader.join()
        os.close(self.ours)

    def read(self):
        with contextlib.suppress(OSError):  # at the end
            while more := os.read(self.ours, 1 << 16):
                had_cue = self.cue in self.shown
                self.shown += more
                if self.cue in self.shown and not had_cue:
                    os.write(self.ours, self.keys)
                if b"\0" in more:
                    self.caught_up.release()

    def assert_given_back(self):
        os.write(self.theirs, b"\0")
        assert self.caught_up.acquire(timeout=PATIENCE)
        assert termios.tcgetattr(self.theirs) == self.modes
        assert self.shown.count(b"\033[?1049h") == self.shown.count(b"\033[?1049l")
        termios.tcflush(self.theirs, termios.TCIFLUSH)
        self.shown = b""
