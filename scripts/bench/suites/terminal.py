"""The terminal viewer: its first screen, its keys, and what the live screen costs."""

import fcntl
import os
import pty
import select
import statistics
import struct
import termios
import time
from collections.abc import Sequence
from pathlib import Path

from scripts.bench import programs
from scripts.bench.bench import Bench, duration, print_table

ROWS, COLUMNS = 50, 200
LIVE_SECONDS = 10
SETTLED = 0.03  # seconds of silence that end a drawing
READING_TIME = 1  # before the first key

# Each group is a column of the table, which shows its slowest key.
KEYS = {
    "move, zoom": [b"j"] * 8 + [b"l", b"\r", b"\x7f", b"G", b"r"],
    "search, next": [b"/alloc\r", b"n", b"n", b"r"],
    "open a view": [b"\t", b"\t", b"\t", b"\t"],
}


class Session:
    """A command on a pseudo-terminal."""

    def __init__(self, command: Sequence[str | Path], folder: Path) -> None:
        self.began = time.perf_counter()
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
            os.chdir(folder)
            environment = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
            os.execvpe(command[0], [str(word) for word in command], environment)

    def read_for(self, silence: float) -> float:
        """Reads until the program pauses, and returns when it last wrote."""
        last = time.perf_counter()
        while select.select([self.fd], [], [], silence)[0]:
            os.read(self.fd, 1 << 16)
            last = time.perf_counter()
        return last

    def first_screen(self) -> float:
        seen = b""
        while b" quit" not in seen:
            seen += os.read(self.fd, 1 << 16)
        return time.perf_counter() - self.began

    def press(self, keys: bytes) -> float:
        start = time.perf_counter()
        os.write(self.fd, keys)
        return self.read_for(SETTLED) - start if select.select([self.fd], [], [], 2)[0] else 0

    def share_of_core(self, seconds: float) -> float:
        def used() -> int:
            tasks = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
            return sum(int(task.read_text().split()[0]) for task in tasks)

        before, start = used(), time.perf_counter()
        while time.perf_counter() - start < seconds:
            self.read_for(SETTLED)
        return (used() - before) / 1e9 / (time.perf_counter() - start)

    def end(self, keys: bytes) -> None:
        os.write(self.fd, keys)
        try:
            while os.read(self.fd, 1 << 16):
                pass
        except OSError:  # the other end has closed
            pass
        os.waitpid(self.pid, 0)
        os.close(self.fd)


def time_viewer(bench: Bench, path: Path) -> list[str]:
    times: dict[str, list[float]] = {name: [] for name in ("collapse", "first", *KEYS)}
    for _ in range(bench.runs):
        times["collapse"].append(bench.execute(["cflame-collapse", path]))
        session = Session(["cflame-view", path], bench.scratch)
        times["first"].append(session.first_screen())
        session.read_for(READING_TIME)
        for name, keys in KEYS.items():
            times[name].append(max(session.press(key) for key in keys))
        session.end(b"q")
    collapse, *ours = [statistics.median(seconds) for seconds in times.values()]
    return [path.name, duration(collapse), *(f"{duration(t)} ({t / collapse:.2f})" for t in ours)]


def cost_of(bench: Bench, options: list[str], keys: bytes) -> str:
    """The compiler has many different stacks, which is the worst case for the screen."""
    loop = f"while {' '.join(programs.prepare('g++', bench.scratch))}; do :; done"
    session = Session(["cflame", "-o", "live.folded", *options, "sh", "-c", loop], bench.scratch)
    session.share_of_core(LIVE_SECONDS / 2)  # while debug information is read
    os.write(session.fd, keys)
    share = session.share_of_core(LIVE_SECONDS)
    session.end(b"\x03")
    return f"{share:.1%}"


def run(bench: Bench) -> None:
    print_table(
        f"cflame-view at {COLUMNS}×{ROWS}, and each time as a multiple of cflame-collapse's",
        ["input", "cflame-collapse", "first screen", *KEYS],
        [time_viewer(bench, path) for path in bench.inputs(".perf")],
    )
    screens = {"flame": b"", "top": b"\t", "bottom-up, last 5 s": b"\t\tw"}
    print_table(
        "cflame's own share of a core while it records g++",
        ["no screen", *screens],
        [[cost_of(bench, [], b""), *(cost_of(bench, ["--live"], k) for k in screens.values())]],
    )
