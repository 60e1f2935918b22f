"""What the tests of recording share: accounts to record as, a terminal, and watching processes."""

import contextlib
import fcntl
import functools
import os
import pty
import pwd
import re
import secrets
import select
import shlex
import shutil
import signal
import struct
import subprocess
import tempfile
import termios
import time
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from harness import BIN, BUILD, IN_CI, PORTABLE, need, parse_folded, program, public_folder

NOBODY = 65534
PATIENCE = 60  # seconds; only a failing test waits this long

with_perf = pytest.mark.skipif(PORTABLE, reason="the portable build has no perf recorder")
in_shared_folder = pytest.mark.usefixtures("shared_folder")

# Takes enough CPU time and page faults that a rate cannot miss either.
FAULTING = ["dd", "if=/dev/zero", "of=/dev/null", "bs=64M", "count=4", "status=none"]


@functools.cache
def cflame():
    """A copy that every user can run, with the libraries that it puts into other programs."""
    if not PORTABLE:
        shutil.copytree(BUILD / "lib" / "cflame", public_folder() / "lib" / "cflame")
    (public_folder() / "bin").mkdir()
    return Path(shutil.copy(BIN / "cflame", public_folder() / "bin"))


def shapes(*flags):
    return program("shapes.c", "-fno-ipa-icf", *flags)  # keep equal functions apart


def kernel_setting(name):
    return int(Path("/proc/sys/kernel", name).read_text())


def script(text, name="wrapper"):
    """Writes a shell script into the current folder, and returns its path."""
    path = Path(name).resolve()
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def with_perf_as(text):
    """An environment in which this shell script is run instead of perf."""
    return {**os.environ, "PERF": str(script(text))}


def folded(path="out.folded"):
    return parse_folded(Path(path).read_text())


def milliseconds(stacks, *frames):
    return sum(weight for stack, weight in stacks.items() if set(frames) <= set(stack)) / 1e6


@dataclass
class Account:
    """Who runs cflame, and with which options."""

    uid: int
    gid: int
    options: list = field(default_factory=list)

    @property
    def identity(self):
        """For subprocess."""
        if self.uid == os.geteuid():
            return {}
        return {"user": self.uid, "group": self.gid, "extra_groups": []}

    def command(self, *arguments):
        return [str(word) for word in (cflame(), *self.options, "-o", "out.folded", *arguments)]

    def start(self, *arguments, **options):
        options.setdefault("stdin", subprocess.DEVNULL)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(self.command(*arguments), **pipes, **self.identity, **options)

    def record(self, *arguments, status=0, **options):
        """Records into out.folded."""
        return finish(self.start(*arguments, **options), status)


def finish(process, status=0):
    try:
        stdout, stderr = process.communicate(timeout=PATIENCE)
    finally:
        process.kill()
    assert "Sanitizer" not in stderr and process.returncode == status, stderr
    return subprocess.CompletedProcess(process.args, status, stdout, stderr)


def myself():
    return Account(os.geteuid(), os.getegid())


def root():
    need(os.geteuid() == 0, "root")
    return myself()


def ordinary_user():
    need(kernel_setting("perf_event_paranoid") == 2, "the usual kernel.perf_event_paranoid, 2")
    return Account(NOBODY, NOBODY) if os.geteuid() == 0 else myself()


class Sudoer(Account):
    """A user who exists only for the tests."""

    name = f"cflame-test-{os.getpid()}"
    password = secrets.token_hex(16)
    rules = Path("/etc/sudoers.d", name)

    def allow(self, rule):
        draft = self.rules.with_suffix(".new")  # sudo skips names with a dot
        draft.write_text(f"Defaults:{self.name} !lecture\n{self.name} ALL=(root) {rule}\n")
        draft.chmod(0o440)
        draft.rename(self.rules)
        return self


@contextlib.contextmanager
def throwaway_sudoer():
    if not IN_CI:
        pytest.skip("adds a user to the machine, so it runs only in CI")
    need(os.geteuid() == 0 and shutil.which("sudo"), "root and sudo")
    subprocess.run(["useradd", "--no-create-home", "--home-dir", "/", Sudoer.name], check=True)
    entry = pwd.getpwnam(Sudoer.name)
    try:
        yield Sudoer(entry.pw_uid, entry.pw_gid, ["--sudo"]).allow("NOPASSWD: ALL")
    finally:
        Sudoer.rules.unlink(missing_ok=True)
        for name in (Sudoer.name, str(entry.pw_uid)):
            Path("/run/sudo/ts", name).unlink(missing_ok=True)
        subprocess.run(["userdel", "--force", Sudoer.name], check=True)


@pytest.fixture
def shared_folder(in_empty_folder, monkeypatch):
    """pytest's own folders are closed to other users."""
    folder = tempfile.mkdtemp(dir=public_folder())
    os.chmod(folder, 0o777)
    monkeypatch.chdir(folder)


@pytest.fixture
def sudoer():
    with throwaway_sudoer() as account:
        yield account


@pytest.fixture(params=["root", "user", "sudo"])
def account(request):
    if request.param == "sudo":
        return request.getfixturevalue("sudoer")
    return root() if request.param == "root" else ordinary_user()


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain until {what}"
        time.sleep(0.01)
    return result


def process_facts(pid):
    """The name, state and parent of a process, or None if it has ended."""
    try:
        found = re.match(r"\d+ \((.*)\) (\S) (\d+)", Path(f"/proc/{pid}/stat").read_text(), re.S)
    except OSError:
        return None
    return None if found[2] in "ZX" else (found[1], found[2], int(found[3]))


def descendants(pid):
    """Maps the PID of each to its name."""
    everyone = {int(name): process_facts(name) for name in os.listdir("/proc") if name.isdigit()}
    family, parents = {}, {pid}
    while parents:
        parents = {child for child, facts in everyone.items() if facts and facts[2] in parents}
        family.update({child: everyone[child][0] for child in parents})
    return family


def descendant_named(pid, name):
    def find():
        return next((child for child, its in descendants(pid).items() if its == name), None)

    return wait_until(find, f"{name} runs")


def assert_all_end(pids):
    wait_until(lambda: not any(map(process_facts, pids)), f"all of {pids} have ended")


def wait_until_recording(process):
    """cflame catches SIGCONT only from then on."""
    def caught():
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(re.search(r"SigCgt:\s*(\w+)", status)[1], 16) >> (signal.SIGCONT - 1) & 1

    wait_until(caught, "cflame records")


@contextlib.contextmanager
def running(account, *command):
    """A process to attach to, once it has said that it is ready."""
    with subprocess.Popen(map(str, command), stdout=subprocess.PIPE, **account.identity) as process:
        try:
            assert process.stdout.readline().startswith(b"ready")
            yield process
        finally:
            process.kill()


class Terminal:
    """An interactive bash on a pseudo-terminal, with job control."""

    def __init__(self, account):
        self.account, self.screen, self.seen = account, "", 0
        self.fd, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 200, 0, 0))
        os.fchown(theirs, account.uid, -1)
        self.shell = subprocess.Popen(
            ["bash", "--norc", "--noediting", "+o", "history", "-i"],
            stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True,
            preexec_fn=self._take_terminal,
            env={**os.environ, "PS1": "[status $?] ", "TERM": "xterm"}, **account.identity,
        )
        os.close(theirs)
        self.type("ulimit -c 0\n")
        self.status(), self.status()

    @staticmethod
    def _take_terminal():
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)
        for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTSTP):
            signal.signal(number, signal.SIG_DFL)  # the tests may run under nohup, or with &

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for pid in descendants(self.shell.pid):
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        self.hang_up()
        self.shell.kill()
        self.shell.wait()

    def hang_up(self):
        if self.fd is not None:
            os.close(self.fd)
        self.fd = None

    def type(self, keys):
        os.write(self.fd, keys.encode())

    def record(self, *arguments):
        self.type(shlex.join(self.account.command(*arguments)) + "\n")

    def expect(self, pattern):
        """Waits for the pattern to show after the last one, and returns the match."""
        while not (found := re.compile(pattern).search(self.screen, self.seen)):
            assert select.select([self.fd], [], [], PATIENCE)[0], (pattern, self.screen)
            self.screen += os.read(self.fd, 65536).decode(errors="replace")
        self.seen = found.end()
        assert "Sanitizer" not in self.screen, self.screen
        return found

    def status(self):
        """Waits for the prompt, and returns the status of the last command."""
        return int(self.expect(r"\[status (\d+)\] ")[1])
