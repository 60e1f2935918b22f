"""cflame --live, in a real terminal, with real recorders."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness import DATA, PROGRAMS, need, parse_folded, run, share
from perf_files import share_matching
from recording import (
    assert_all_end, descendants, folded, myself, running, shapes, wait_until, with_perf,
)
from test_runtimes import JAVA_FLAGS
from tmux import python_thread, tmux, with_py_spy  # noqa: F401 (a fixture)

# flake8: noqa: F811

LIVE = ("cflame", "--live", "-o", "out.folded")


def samples_shown(screen):
    found = re.search(r"100% · .* · ([\d,]+) samples", screen)
    return int(found[1].replace(",", "")) if found else 0


def wait_for_samples(tmux, least):
    return tmux.wait(lambda screen: (n := samples_shown(screen)) >= least and n, f"{least} samples")


def samples_written(tmux):
    return int(re.search(r"cflame: ([\d,]+) samples", tmux.scrollback)[1].replace(",", ""))


@with_perf
def test_zoom_and_search_outlast_refreshes(tmux):
    tmux.run(*LIVE, shapes(), "forever", 0, 0)
    tmux.expect(r"running +0:\d\d +[1-9][\d,]* samples/s +0 lost +\d+\.\d s behind")
    tmux.expect("▏forever")
    tmux.keys("/", "^forever", "Enter", "n", "Enter")
    first = tmux.expect(r"^ forever.*\n.* ([\d,]+) samples\n /\^forever .* of zoom")[1]
    tmux.expect(rf"^ forever.*\n.* (?!{first} )[\d,]+ samples\n /\^forever .* of zoom")
    family = descendants(tmux.pid())
    tmux.quit()
    assert share(folded(), "main", "forever") > 80
    assert "ready" in tmux.scrollback
    assert_all_end(family)


@with_perf
def test_freezing_loses_nothing_and_the_screen_outlives_the_target(tmux):
    script = f"{shapes()} threads 1 100000; until [ -e go ]; do sleep .05; done"
    tmux.run(*LIVE, "sh", "-c", f"{script}; {shapes()} threads 2 200000; exit 3")
    wait_for_samples(tmux, 50)
    tmux.keys("z")
    tmux.expect("frozen")
    frozen = samples_shown(tmux.screen())
    Path("go").touch()
    tmux.expect("exited .* frozen .* status 3")
    assert samples_shown(tmux.screen()) == frozen
    tmux.keys("z")
    wait_for_samples(tmux, frozen + 300)
    tmux.keys("s", "seen.folded", "Enter")
    tmux.expect("wrote seen.folded")
    tmux.keys("q")
    assert tmux.finish() == 3
    assert folded("seen.folded") == folded()


@with_perf
def test_recent_samples_and_counting_from_zero(tmux):
    with running(myself(), shapes(), "forever", 0, 0) as target:
        tmux.run(*LIVE, "--pid", target.pid)
        before = wait_for_samples(tmux, 200)
        target.send_signal(signal.SIGSTOP)
        tmux.keys("w")
        tmux.expect(r"last 5 s [\s\S]*No samples so far")
        tmux.keys("w")
        wait_for_samples(tmux, before)
        tmux.keys("x")
        tmux.expect("No samples so far")
        tmux.resize(20, 5)
        tmux.expect_rows(" Flame   running", " No samples so far.")
        tmux.resize(80, 20)
        target.kill()
        tmux.expect("exited")
        tmux.quit()
    assert samples_written(tmux) >= before


@with_perf
def test_output_is_kept_off_the_graph(tmux):
    script = r"printf 'one\n\033[31mtwo\033[m\n\033[9Athree\n' >&2; echo filed; read x; echo $? >&2"
    Path("script").write_text(script)
    tmux.start("cflame --live -o out.folded sh script > file")
    tmux.expect("exited")
    assert "two" not in tmux.screen()
    tmux.keys("BTab")
    tmux.expect_rows("one", "two", r"\033[9Athree", "1")
    tmux.quit()
    assert "three" in tmux.scrollback and Path("file").read_text() == "filed\n"


@with_perf
@pytest.mark.parametrize("hold, release", [("k", "G"), ("z", "z")])
def test_output_holds_still_to_be_read(tmux, hold, release):
    tmux.run(*LIVE, "sh", "-c", "seq 100; until [ -e go ]; do sleep .05; done; seq 101 200")
    tmux.expect("running")
    tmux.keys("BTab")
    tmux.expect_rows("99", "100")
    tmux.keys(hold)
    tmux.expect(r"frozen|^99\n\n")
    Path("go").touch()
    tmux.expect("exited")
    tmux.expect_rows("98", "99")
    tmux.keys(release)
    tmux.expect_rows("199", "200")
    tmux.quit()


@with_perf
def test_a_long_output_is_kept_whole(tmux):
    lines = "".join(f"{number:0999}\n" for number in range(3000))
    Path("lines").write_text(lines)
    tmux.run("env", "TMPDIR=.", *LIVE, "cat", "lines")
    tmux.expect("exited")
    tmux.quit()
    assert lines[-2000:] in tmux.scrollback
    kept = Path(re.search(r"screen is in (\S+)", tmux.scrollback)[1])
    assert kept.read_text() == lines and kept.stat().st_mode & 0o777 == 0o600


@with_perf
def test_the_outputs_have_the_names_that_a_jvm_writes_as_it_exits(tmux):
    need(shutil.which("javac"), "javac")
    subprocess.run(["javac", "-d", ".", PROGRAMS / "runtimes" / "Busy.java"], check=True)
    java = ("java", *JAVA_FLAGS.split(), "Busy", 2000)
    tmux.run(*LIVE, "-o", "out.trace.json", "sh", "-c", 'echo $$ > pid; exec "$@"', "sh", *java)
    tmux.expect("exited")
    tmux.quit()
    Path(f"/tmp/perf-{int(Path('pid').read_text())}.map").unlink()
    assert share_matching(folded(), r"Busy.hotLoop") > 10
    assert share_matching(folded(), r"\[jit\]$") < 5
    assert "Busy.hotLoop" in Path("out.trace.json").read_text()
    assert "DumpPerfMapAtExit" not in tmux.scrollback


@with_perf
def test_advice_is_about_the_whole_recording(tmux):
    subprocess.run(["strip", "-o", "stripped", shapes()], check=True)
    tmux.run(*LIVE, "./stripped", "forever", 0, 0)
    wait_for_samples(tmux, wait_for_samples(tmux, 50) + 500)
    tmux.quit()
    assert len(re.findall(r"% of the samples are in code that \S+/stripped ", tmux.scrollback)) == 1


@with_perf
def test_a_recorder_that_dies(tmux):
    tmux.run(*LIVE, shapes(), "forever", 0, 0)
    wait_for_samples(tmux, 50)
    perf = next(pid for pid, name in descendants(tmux.pid()).items() if name == "perf")
    os.kill(perf, signal.SIGKILL)
    tmux.expect("failed .* perf was killed")
    tmux.keys("q")
    assert tmux.finish() == 125
    assert share(folded(), "forever") > 50


@with_perf
def test_a_signal_restores_the_terminal_and_still_writes(tmux):
    tmux.run(*LIVE, shapes(), "forever", 0, 0)
    wait_for_samples(tmux, 50)
    os.kill(tmux.pid(), signal.SIGTERM)
    assert tmux.finish() == 128 + signal.SIGTERM
    assert share(folded(), "forever") > 50


@with_perf
def test_a_hangup_after_the_target_has_exited_still_writes(tmux):
    tmux.run(*LIVE, shapes(), "threads", 1, 100000)
    tmux.expect("exited")
    pid = tmux.pid()
    tmux("kill-server")
    assert_all_end([pid])
    assert share(folded(), "in_thread") > 50


@with_perf
def test_suspending_and_signals_meant_for_the_command(tmux):
    tmux.run(*LIVE, "sh", "-c", "trap 'touch told' USR1; touch ready; while :; do :; done")
    wait_for_samples(tmux, 50)
    wait_until(Path("ready").exists, "the trap is set")
    os.kill(tmux.pid(), signal.SIGUSR1)
    wait_until(Path("told").exists, "the command has the signal")
    tmux.keys("C-z")
    tmux.expect("status1=1[45]")
    assert tmux.terminal_modes() == (tmux.modes[0], Path("modes").read_bytes())
    tmux.keys("Enter", "fg", "Enter")
    wait_for_samples(tmux, wait_for_samples(tmux, 50) + 200)


def test_the_stand_in_for_dtrace(tmux):
    replay = DATA / "recording" / "streamed.dtrace"
    stand_in = (f"DTRACE={PROGRAMS / 'dtrace'}", f"DTRACE_REPLAY={replay}", "DTRACE_ARGUMENTS=a")
    tmux.run("env", *stand_in, *LIVE, "--recorder", "dtrace", "sleep", 100)
    tmux.expect(r"running[\s\S]*100% · [1-9]")
    tmux.quit()
    assert folded() == parse_folded(run("cflame-collapse", replay).stdout)


def test_python(tmux):
    with_py_spy()
    tmux.run(*LIVE, "--recorder", "py-spy", sys.executable, PROGRAMS / "workers.py", 100)
    tmux.expect(r"running .* behind +[\d.]+% covered")
    tmux.expect(r"▏crunch")
    wait_for_samples(tmux, samples_shown(tmux.screen()) + 1)
    tmux.quit()
    assert share(folded(), python_thread("MainThread"), "crunch (workers.py)") > 0
    assert 0 < float(re.search(r"covering ([\d.]+)%", tmux.scrollback)[1]) < 100


def test_without_a_terminal():
    result = run("cflame", "--live", "touch", "ran", status=125, start_new_session=True)
    assert "no terminal" in result.stderr and "--format text" in result.stderr
    assert not Path("ran").exists()


@with_perf
def test_the_preload_recorder(tmux):
    tmux.run(*LIVE, "--recorder", "preload", shapes(), "forever", 0, 0)
    tmux.expect("▏forever")
    tmux.quit()
    assert share(folded(), "main", "forever") > 80
