"""Recording with dtrace, against the stand-in in tests/programs. It checks how cflame runs dtrace
and reads its output; it cannot check that a real dtrace accepts the script."""

import json
import os
import re
import signal
from pathlib import Path

import pytest

from harness import DATA, PORTABLE, PROGRAMS, program
from recording import (
    Account, Terminal, assert_all_end, descendants, finish, folded, process_facts, running, shapes,
    wait_until_recording,
)

REPLAY = DATA / "recording" / "streamed.dtrace"
SAMPLES = sum(map(int, re.findall(r"^\d+$", REPLAY.read_text(), re.M)))

user = Account(os.geteuid(), os.getegid(), [] if PORTABLE else ["--recorder", "dtrace"])


@pytest.fixture(autouse=True)
def stand_in(monkeypatch):
    monkeypatch.setenv("DTRACE", str(PROGRAMS / "dtrace"))
    monkeypatch.setenv("DTRACE_REPLAY", str(REPLAY))
    monkeypatch.setenv("DTRACE_ARGUMENTS", "arguments")


def arguments():
    return json.loads(Path("arguments").read_text())


def d_script():
    return arguments()[arguments().index("-n") + 1]


def test_a_command_keeps_its_arguments_and_its_status():
    shell = 'printf "$$<%s>" "$@"; sleep 0.3; exit 3'
    result = user.record("sh", "-c", shell, "sh", "a b", '"; }', status=3)
    pid = re.fullmatch(r'(\d+)<a b>\1<"; }>', result.stdout)[1]
    assert f"= (progenyof({pid})) &&" in d_script() and "profile-997 " in d_script()
    assert not {"-c", "-p"} & set(arguments()) and "a b" not in d_script()
    assert sum(folded().values()) == SAMPLES and f"{SAMPLES:,} samples" in result.stderr
    assert any(stack[0] == "w" and stack[-1].endswith("leaf") for stack in folded())


def test_no_aggregation_is_cleared_while_it_counts():
    user.record("true")
    counting = dict(re.findall(r"turn == (\d)/ \{ (@\w)\[", d_script()))
    cleared = dict(re.findall(r"turn == (\d)/ \{[^}]*trunc\((@\w)\)", d_script()))
    assert counting == {"1": cleared["2"], "2": cleared["1"]} and cleared["1"] != cleared["2"]


def test_options_reach_dtrace():
    idle = [shapes(), "idle-threads"]
    with running(user, *idle) as one, running(user, *idle) as two:
        user.record("-p", one.pid, "-p", two.pid, "-F", 199, "--delay", "100ms", "-d", "0.2",
                    "--recorder-arg=-x", "--recorder-arg", "bufsize=8m")
        assert one.poll() is None and two.poll() is None
    assert f"= (progenyof({one.pid}) || progenyof({two.pid})) &&" in d_script()
    assert set(re.findall(r"profile-\d+", d_script())) == {"profile-199"}
    assert "timestamp + 100000000;" in d_script() and arguments()[-2:] == ["-x", "bufsize=8m"]
    assert sum(folded().values()) == SAMPLES


def test_duration_ends_a_command():
    user.record("-d", "0.2", "--all-cpus", "--save-raw", "raw", "sleep", "90")
    assert "= (pid != 0) &&" in d_script()
    assert ["READY", *Path("raw").read_text().split()] == REPLAY.read_text().split()


def test_ctrl_c_reaches_the_workload_once_and_dtrace_not_at_all():
    with Terminal(user) as terminal:
        terminal.record(program("signals.c"), int(signal.SIGINT), "trap")
        terminal.expect("ready: ")
        processes = descendants(terminal.shell.pid)
        terminal.type("\x03")
        assert terminal.expect(r"received (\d+)\.")[1] == "1"
        assert terminal.status() == 7 and "partial" not in terminal.screen
        assert not any(map(process_facts, processes))
    assert sum(folded().values()) == SAMPLES


def test_a_hangup_loses_nothing():
    process = user.start("sleep", "90", start_new_session=True,
                         preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    wait_until_recording(process)
    os.killpg(process.pid, signal.SIGHUP)
    finish(process, 128 + signal.SIGHUP)
    assert sum(folded().values()) == SAMPLES


def test_dtrace_does_not_outlive_a_killed_cflame(monkeypatch):
    monkeypatch.setenv("DTRACE_REPLAY", os.devnull)  # so that no broken pipe ends it
    with running(user, shapes(), "idle-threads") as target:
        process = user.start("--pid", target.pid)
        wait_until_recording(process)
        processes = descendants(process.pid)
        process.kill()
        finish(process, -signal.SIGKILL)
        assert_all_end(processes)


def test_drops_are_reported(monkeypatch):
    drops = "dtrace: 120 aggregation drops on CPU 0\ndtrace: 1 drop on CPU 1"
    monkeypatch.setenv("DTRACE_SAYS", drops)
    stderr = user.record("true").stderr
    assert "121 lost" in stderr and "of the samples were lost" in stderr


def test_a_waiting_program_is_not_sent_to_wall(monkeypatch):
    monkeypatch.setenv("DTRACE_REPLAY", os.devnull)
    stderr = user.record("sleep", "0.3").stderr
    assert "was waiting" in stderr and "--wall" not in stderr


def test_frames_without_names_are_reported(monkeypatch):
    Path("addresses").write_text("S 7 7 w\n0x5634527c1237\n0x5634527c127d\n150\n")
    monkeypatch.setenv("DTRACE_REPLAY", "addresses")
    assert "100% of the samples are in code without symbols" in user.record("true").stderr


def test_a_protected_program_is_explained(monkeypatch):
    monkeypatch.setenv("DTRACE_SAYS", "dtrace: error on enabled probe ID 2 (ID 9: "
                                      "profile:::profile-997): invalid user access in action #4")
    assert "System Integrity Protection keeps dtrace out" in user.record("true").stderr


@pytest.mark.parametrize("complaint, explanation", [
    ("failed to initialize dtrace: DTrace requires additional privileges", "use --sudo"),
    ("failed to initialize dtrace: DTrace device not available on system", "kldload dtraceall"),
    ("probe description :::profile-997 does not match any probes. "
     "System Integrity Protection is on", "hides dtrace's probes"),
    ("system integrity protection is on, some features will not be available", "csrutil"),
    ("something new", "It said: dtrace: something new"),
])
def test_a_failure_to_start_is_explained(monkeypatch, complaint, explanation):
    monkeypatch.setenv("DTRACE_FAILS", complaint)
    assert explanation in user.record("touch", "ran", status=125).stderr
    assert os.listdir() == ["arguments"]


@pytest.mark.parametrize("options, explanation", [
    (["--wall"], "--wall needs perf"),
    (["-e", "cycles"], "--event needs perf"),
    (["--call-graph", "dwarf"], "only frame pointers"),
    (["-F", "9999"], "5000 or less"),
    (["--recorder-arg=-c"], "out of cflame's hands"),
])
def test_what_dtrace_cannot_do_is_refused(options, explanation):
    assert explanation in user.record(*options, "touch", "ran", status=125).stderr
    assert not Path("ran").exists()
