"""Signals during a recording, on a terminal with job control: as root, as a user, through sudo."""

import os
import re
import shlex
import signal
import time
from pathlib import Path
from signal import SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGTSTP, SIGUSR1

import pytest

from harness import program
from recording import (
    Terminal, assert_all_end, descendant_named, descendants, finish, folded, in_shared_folder,
    milliseconds, myself, process_facts, running, shapes, wait_until, wait_until_recording,
    with_perf, with_perf_as,
)

pytestmark = [with_perf, in_shared_folder]

KEYS = {SIGINT: "\x03", SIGQUIT: "\x1c", SIGTSTP: "\x1a"}


class Job:
    """cflame and its workload, in the foreground of a terminal."""

    def __init__(self, terminal, number, handling):
        self.terminal = terminal
        terminal.record(program("signals.c"), int(number), handling)
        ready = terminal.expect(r"ready: pid (\d+), parent (\d+), user (\d+)\.")
        self.workload, self.cflame, user = map(int, ready.groups())
        assert user == terminal.account.uid
        self.processes = descendants(terminal.shell.pid)
        assert "perf" in self.processes.values()

    def send(self, number, route):
        if route == "keyboard":
            self.terminal.type(KEYS[number])
        else:
            (os.killpg if route == "group" else os.kill)(self.cflame, number)

    def assert_ends_well(self, status):
        assert self.terminal.status() == status, self.terminal.screen
        assert not any(map(process_facts, self.processes))
        assert "partial" not in self.terminal.screen
        assert milliseconds(folded(), "before_signal") > 80


@pytest.fixture
def terminal(account):
    with Terminal(account) as opened:
        yield opened


@pytest.mark.parametrize("number, route", [
    (SIGINT, "keyboard"), (SIGINT, "alone"), (SIGQUIT, "keyboard"), (SIGQUIT, "alone"),
    (SIGTERM, "group"), (SIGTERM, "alone"), (SIGHUP, "group"), (SIGHUP, "alone"),
    (SIGUSR1, "alone"), (SIGTSTP, "keyboard"),
], ids=lambda value: getattr(value, "name", value))
def test_a_trapped_signal_comes_once_and_sampling_goes_on(terminal, number, route):
    job = Job(terminal, number, "trap")
    job.send(number, route)
    assert terminal.expect(r"received (\d+)\.")[1] == "1"
    job.assert_ends_well(7)
    assert milliseconds(folded(), "after_signal") > 120


@pytest.mark.parametrize("number, route", [
    (SIGINT, "keyboard"), (SIGQUIT, "keyboard"), (SIGTERM, "alone"), (SIGHUP, "group"),
], ids=lambda value: getattr(value, "name", value))
def test_a_fatal_signal_still_leaves_a_graph(terminal, number, route):
    job = Job(terminal, number, "default")
    job.send(number, route)
    job.assert_ends_well(128 + number)


@pytest.mark.parametrize("route", ["keyboard", "alone"])
def test_suspend_and_resume(terminal, route):
    job = Job(terminal, SIGINT, "trap")
    job.send(SIGTSTP, route)
    assert terminal.status() == 128 + SIGTSTP
    assert process_facts(job.workload)[1] == "T"
    terminal.type("fg\n")
    wait_until(lambda: process_facts(job.workload)[1] != "T", "the workload is continued")
    job.send(SIGINT, "keyboard")
    assert terminal.expect(r"received (\d+)\.")[1] == "1"
    job.assert_ends_well(7)
    assert milliseconds(folded(), "after_signal") > 120


def test_closing_the_terminal_still_leaves_a_graph(terminal):
    job = Job(terminal, SIGHUP, "default")
    terminal.hang_up()
    assert_all_end(job.processes)
    assert milliseconds(folded(), "before_signal") > 80


def test_an_attached_process_is_never_signalled(account, terminal):
    with running(account, shapes(), "forever") as target:
        terminal.record("--pid", target.pid)
        terminal.expect(r"recording for [\d.]+ .?s: [1-9][\d,]* samples, \d+ lost; Ctrl-C")
        processes = descendants(terminal.shell.pid)
        terminal.type(KEYS[SIGINT])
        assert terminal.status() == 0
        assert target.poll() is None and not any(map(process_facts, processes))
    assert milliseconds(folded(), "forever") > 50


def test_suspending_an_attach_gives_the_terminal_back():
    with running(myself(), shapes(), "forever") as target, Terminal(myself()) as terminal:
        terminal.record("--pid", target.pid, "--recorder-arg=-m256K")
        terminal.expect("recording for")
        terminal.type(KEYS[SIGTSTP])
        terminal.expect(r"\x1b\[r")
        assert terminal.status() == 128 + SIGTSTP and process_facts(target.pid)[1] != "T"
        time.sleep(0.3)
        terminal.type("fg\n")
        terminal.expect(r"recording for .*? samples, [1-9][\d,]* lost")
        terminal.type(KEYS[SIGINT])
        terminal.expect("were lost, as they are while cflame is suspended")
        assert terminal.status() == 0


def test_no_recorder_outlives_a_killed_cflame(account):
    with running(account, shapes(), "idle-threads") as target:
        process = account.start("--pid", target.pid)
        wait_until_recording(process)
        processes = descendants(process.pid)
        assert "perf" in processes.values()
        process.kill()
        finish(process, -SIGKILL)
        assert_all_end(processes)
        assert target.poll() is None


def test_a_dead_recorder_gives_a_partial_graph(terminal):
    job = Job(terminal, SIGINT, "trap")
    time.sleep(0.3)
    os.kill(descendant_named(job.cflame, "perf"), SIGKILL)
    terminal.expect("the recording has stopped early")
    job.send(SIGINT, "keyboard")
    terminal.expect(r"received 1\.(?s:.*)the graph is partial: perf was killed by signal 9")
    assert terminal.status() == 7
    assert milliseconds(folded(), "before_signal") > 80
    assert milliseconds(folded(), "after_signal") == 0


@pytest.mark.parametrize("number", [SIGKILL, SIGTERM], ids=lambda number: number.name)
def test_a_dead_recorder_fails_an_attach_and_marks_the_picture(number):
    with running(myself(), shapes(), "forever") as target:
        process = myself().start("--pid", target.pid, "-o", "out.svg")
        wait_until_recording(process)
        os.kill(descendant_named(process.pid, "perf"), number)
        assert "kallsyms" not in finish(process, 125).stderr
    assert f"perf was killed by signal {int(number)}" in Path("out.svg").read_text()


@pytest.mark.parametrize("number", [SIGTERM, SIGHUP, SIGQUIT], ids=lambda number: number.name)
def test_any_signal_to_end_finishes_an_attach(number):
    with running(myself(), shapes(), "forever") as target:
        process = myself().start(
            "--pid", target.pid,
            preexec_fn=lambda: [signal.signal(each, signal.SIG_DFL) for each in (SIGHUP, SIGQUIT)],
        )
        wait_until_recording(process)
        process.send_signal(number)
        assert "wrote out.folded" in finish(process).stderr


def test_ctrl_c_stops_a_shell_loop():
    with Terminal(myself()) as terminal:
        command = shlex.join(myself().command(shapes(), "forever"))
        terminal.type(f"bash -c {shlex.quote(f'for i in 1 2; do {command}; done')}\n")
        terminal.expect("ready\r")
        terminal.type(KEYS[SIGINT])
        assert terminal.status() == 128 + SIGINT
        assert terminal.screen.count("ready\r") == 1


def test_a_workload_in_another_process_group_gets_ctrl_c_too():
    with Terminal(myself()) as terminal:
        terminal.record("setsid", program("signals.c"), int(SIGINT), "trap")
        terminal.expect("ready: ")
        terminal.type(KEYS[SIGINT])
        assert terminal.expect(r"received (\d+)\.")[1] == "1"


def test_a_workload_never_runs_if_cflame_dies_first():
    process = myself().start("touch", "ran", env=with_perf_as("exec sleep 90"))
    descendant_named(process.pid, "sleep")
    processes = descendants(process.pid)
    process.kill()
    finish(process, -SIGKILL)
    assert_all_end(processes)
    assert not Path("ran").exists()


def test_a_late_signal_gives_up_on_the_graph_but_not_on_the_raw_file():
    process = myself().start("--post-process", "exec sleep 90 2>&-", "--save-raw", "raw", "true",
                             env={**os.environ, "TMPDIR": os.getcwd()})
    sleeper = descendant_named(process.pid, "sleep")
    time.sleep(1.1)
    process.terminate()
    finish(process, -SIGTERM)
    os.kill(sleeper, SIGKILL)
    assert not Path("out.folded").exists()
    assert Path("raw").read_bytes().startswith(b"PERFILE2")


def test_a_late_hangup_does_not_cost_the_graph():
    process = myself().start("--post-process", "sleep 1.1; kill -HUP $PPID; cat",
                             shapes(), "threads", 1, 50000,
                             preexec_fn=lambda: signal.signal(SIGHUP, signal.SIG_DFL))
    finish(process)
    assert milliseconds(folded(), "in_thread") > 35


def test_the_status_line_spares_the_workloads_output():
    with Terminal(myself()) as terminal:
        terminal.record("sh", "-c", "printf 'Your %s: ' name; read -r name; echo \"Hello, $name\"")
        prompt = terminal.expect("Your name: ").end()
        terminal.expect(r"\x1b\[1;23r\x1b\[999;1H\x1b\[2Kcflame: recording for .*? lost\x1b8")
        drawn = terminal.screen[prompt:terminal.seen]
        assert re.sub(r"\x1b7.*?\x1b8", "", drawn) == "\x1bD\x1b[A"  # the cursor has not moved
        terminal.type("Ada\n")
        terminal.expect(r"Hello, Ada(?s:.*)\x1b\[r")  # all rows scroll again
        assert terminal.status() == 0


def test_a_killed_cflame_gives_the_status_row_back():
    with Terminal(myself()) as terminal:
        terminal.record("cat")
        terminal.expect("recording for")
        processes = descendants(terminal.shell.pid)
        os.killpg(descendant_named(terminal.shell.pid, "cflame"), SIGKILL)
        terminal.expect(r"\x1b\[r\x1b\[999;1H\x1b\[2K")
        assert_all_end(processes)


def test_a_status_that_a_pager_puts_back_is_cleared():
    with Terminal(myself()) as terminal:
        terminal.record("sh", "-c", "read -r key; stty -icanon; read -r key; stty icanon")
        terminal.expect("recording for")
        terminal.type("\n")
        terminal.expect(r"\x1b\[r")
        terminal.type("\n")
        terminal.expect(r"(\x1b\[J|\x1b\[2K\x1b8)cflame: ")
        assert terminal.status() == 0
