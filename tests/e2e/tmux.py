"""A shell in a real tmux, on a socket of its own."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from harness import BIN, ROOT, need, public_folder

PATIENCE = 60  # seconds; only a failing test waits this long
PY_SPY = ROOT / "build" / "py-spy" / "bin" / "py-spy"
LEFT, RIGHT, WHEEL_UP, WHEEL_DOWN = 0, 2, 64, 65


def with_py_spy():
    need(PY_SPY.exists(), "py-spy; run scripts/install-py-spy")
    return {**os.environ, "PY_SPY": str(PY_SPY)}


def python_thread(name):
    """What a thread is called. py-spy 0.4.2 cannot read the names from Python 3.14 on."""
    return name if sys.version_info < (3, 14) else "python"


class Tmux:
    def __init__(self):
        self.socket = Path(tempfile.mkdtemp(dir=public_folder()), "tmux")
        self.commands = 0
        shell = ["env", "-u", "NO_COLOR", "-u", "COLORTERM", "TERM=screen-256color", "PS1=$ "]
        shell += ["env", "--default-signal", "bash", "--norc", "+o", "history"]
        self("new-session", "-d", "-x", 80, "-y", 20, *shell)
        self.expect(r"^\$")
        self.modes = self.terminal_modes()

    def __call__(self, *arguments):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self.socket, *map(str, arguments)]
        path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
        environment = {**os.environ, "PATH": path, "PY_SPY": str(PY_SPY), "LC_ALL": "C.UTF-8"}
        return subprocess.check_output(command, env=environment, encoding="utf-8")

    def ask(self, *variables):
        return self("display", "-p", " ".join(f"#{{{name}}}" for name in variables)).split()

    def terminal_modes(self):
        flags = self.ask(
            "alternate_on", "cursor_flag", "mouse_any_flag", "keypad_cursor_flag", "wrap_flag"
        )
        return flags, subprocess.check_output(["stty", "-g", "-F", *self.ask("pane_tty")])

    def start(self, line):
        """Runs a line of shell. It holds the prompt back, which would change the modes itself."""
        self.commands += 1
        Path("command").write_text(f"ulimit -c 0; clear; stty -g > modes; {line}\n")
        self.keys(f"bash command; echo status{self.commands}=$?; read", "Enter")

    def run(self, *words):
        self.start("exec " + shlex.join(map(str, words)))

    def pid(self):
        """Of the program that run() started."""
        shell = self.ask("pane_pid")[0]
        return int(Path(f"/proc/{shell}/task/{shell}/children").read_text())

    def finish(self):
        """Waits for the command to end, checks the terminal, and returns the status."""
        status = int(self.expect(rf"status{self.commands}=(\d+)")[1])
        assert self.terminal_modes() == (self.modes[0], Path("modes").read_bytes())
        self.scrollback = self("capture-pane", "-p", "-J", "-S", "-")
        assert "Sanitizer" not in self.scrollback and "runtime error" not in self.scrollback
        self.keys("Enter")
        return status

    def quit(self):
        self.keys("q")
        assert self.finish() == 0, self.scrollback

    def keys(self, *keys):
        for key in keys:
            self("send-keys", key)

    def mouse(self, button, column, row):
        """Sends what a terminal does, in the encoding that the program has asked for."""
        reporting, extended = self.ask("mouse_any_flag", "mouse_sgr_flag")
        assert reporting == "1"
        reports = b""  # a tap's press and release arrive together
        for is_press in (True, False) if button < WHEEL_UP else (True,):
            if extended == "1":
                report = f"\033[<{button};{column + 1};{row + 1}{'M' if is_press else 'm'}".encode()
            else:
                code = button if is_press else 3
                report = b"\033[M" + bytes([32 + code, 33 + column, 33 + row])
            reports += report
        self("send-keys", "-H", *reports.hex(" ").split())

    def resize(self, width, height):
        self("resize-window", "-x", width, "-y", height)

    def screen(self, *flags):
        return "\n".join(line.rstrip() for line in self("capture-pane", "-p", *flags).split("\n"))

    def wait(self, condition, what, *flags):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition(screen := self.screen(*flags))):
            assert time.monotonic() < deadline, f"waited in vain for\n{what}\non\n{screen}"
            time.sleep(0.02)
        return result

    def expect(self, pattern, *flags):
        return self.wait(re.compile(pattern, re.M).search, pattern, *flags)

    def expect_rows(self, *rows):
        """Waits until these whole rows follow each other on the screen."""
        block = "\n".join(["", *rows, ""])
        self.wait(lambda screen: block in "\n" + screen, block)


@pytest.fixture
def tmux():
    session = Tmux()
    yield session
    subprocess.run(["tmux", "-S", session.socket, "kill-server"], stderr=subprocess.DEVNULL)
