"""Recording in windows: to files, and through the spool to Pyroscope."""

import base64
import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import BIN, ROOT, need, parse_folded, run
from pyroscope import pprof_total
from recording import finish, myself, running, shapes, wait_until, with_perf, with_perf_as

pytestmark = with_perf

MILLISECOND = 10**6


def start(*arguments):
    return subprocess.Popen([BIN / "cflame", *map(str, arguments)], stdin=subprocess.DEVNULL,
                            text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def files(pattern):
    return sorted(Path().glob(pattern))


def reports():
    return sorted((json.loads(path.read_text()) for path in files("*.json")),
                  key=lambda report: report["start"])


def total_of(*paths):
    return sum(parse_folded(run("cflame-collapse", *paths).stdout).values())


def test_each_sample_is_in_the_one_window_that_holds_its_time():
    run("cflame", "--every", "200ms", "-F", 499, "--save-raw", "raw", "-o", "%H%M%S.json",
        "-o", "%H%M%S.pb.gz", shapes(), "two-parts", 700, 300000)
    windows = reports()
    for window, following in zip(windows, windows[1:]):
        assert window["start"] + window["duration"] == following["start"]
        assert following["start"] % (200 * MILLISECOND) == 0

    script = subprocess.run("perf script -i raw --ns -G -F time".split(), check=True,
                            capture_output=True, text=True).stdout
    offset = time.time_ns() - time.monotonic_ns()
    times = [int(stamp.replace(".", "")) + offset for stamp in re.findall(r"\d+\.\d{9}", script)]
    for window in windows[1:-1]:
        begin, end, slack = window["start"], window["start"] + window["duration"], MILLISECOND // 10
        surely = sum(begin + slack < moment < end - slack for moment in times)
        possibly = sum(begin - slack < moment < end + slack for moment in times)
        assert surely <= window["samples"] <= possibly

    assert any(window["samples"] == 0 for window in windows[1:-1])
    assert total_of(*files("*.pb.gz")) == sum(window["total"] for window in windows)
    assert total_of(*files("*.pb.gz")) == pytest.approx(total_of("raw"), abs=5 * MILLISECOND)


def test_merged_windows_last_as_long_as_all_of_them_even_the_idle():
    run("cflame", "--every", "100ms", "-o", "%M%S.svg", "-o", "%M%S.pb.gz", "-o", "%M%S.json",
        "--focus", "early|late", "sh", "-c", f"sleep 0.3; {shapes()} two-parts 1 100000; sleep 0.3")
    windows = reports()
    assert windows[0]["samples"] == windows[-1]["samples"] == 0
    for pattern in "*.svg", "*.pb.gz":
        merged = json.loads(run("cflame-render", "--format=json", *files(pattern)).stdout)
        assert merged["start"] == windows[0]["start"]
        assert merged["duration"] == sum(window["duration"] for window in windows)


def test_a_window_states_the_cpu_time_of_processes_that_come_and_go():
    run("cflame", "--every", "1s", "-F", 997, "-o", "%M%S.json", "-o", "%M%S.txt",
        shapes(), "forks", 100, 25000)
    whole = [window for window in reports() if window["duration"] == 1000 * MILLISECOND]
    stated = [window for window in whole if window["quality"]["cpu_time"]]
    assert stated
    for window in stated:
        assert window["total"] == pytest.approx(window["quality"]["cpu_time"], rel=0.3,
                                                abs=60 * MILLISECOND)  # the system counts in ticks
    assert any(re.search(r"CPU time .*% of", path.read_text()) for path in files("*.txt"))


def test_no_window_of_no_length_follows_a_recorder_that_is_slow_to_stop():
    run("cflame", "--every", "100ms", "-o", "%M%S.json", "sleep", 0.3,
        env=with_perf_as('trap "" INT TERM; (trap - INT TERM; exec perf "$@"); sleep 0.5'))
    assert all(window["duration"] for window in reports())


def test_an_idle_target_gets_its_windows_on_time_and_sigterm_writes_the_last():
    with running(myself(), shapes(), "idle-threads", 1) as target:
        process = start("--every", "200ms", "--pid", target.pid, "-o", "%M%S.json")
        wait_until(lambda: len(files("*.json")) >= 3, "three windows are written")
        asked = time.time_ns()
        process.send_signal(signal.SIGTERM)
        finish(process)
    last = reports()[-1]
    assert last["frequency"] == 99 and last["start"] + last["duration"] >= asked


def assert_no_window_holds_more_than_its_own_time():
    totals = [window["total"] for window in reports()]
    assert len(totals) >= 8 and max(totals) < sum(totals) / 2
    for window in reports():
        assert window["duration"] <= 200 * MILLISECOND
        assert max(window["total"], window["quality"]["cpu_time"]) <= 300 * MILLISECOND


def test_a_stopped_and_continued_cflame_puts_samples_in_their_own_windows():
    with running(myself(), shapes(), "forever") as target:
        process = start("--every", "200ms", "--pid", target.pid, "-o", "%M%S.json")
        wait_until(lambda: len(files("*.json")) >= 2, "two windows are written")
        time.sleep(0.05)  # until it waits for the next edge
        process.send_signal(signal.SIGSTOP)
        time.sleep(3)
        process.send_signal(signal.SIGCONT)
        wait_until(lambda: len(files("*.json")) >= 20, "it has caught up")
        process.terminate()
        finish(process)
    assert_no_window_holds_more_than_its_own_time()


def test_an_output_that_blocks_until_the_end_does_not_merge_windows():
    os.mkfifo("slow.folded")
    with running(myself(), shapes(), "forever") as target:
        process = start("--every", "200ms", "--duration", "2s", "--pid", target.pid,
                        "-o", "%M%S.json", "-o", "slow.folded")
        wait_until(lambda: files("*.json"), "a window is written")
        time.sleep(2.5)
        with open("slow.folded", "r+b", buffering=0):
            finish(process)
    assert_no_window_holds_more_than_its_own_time()


def test_blocked_time_is_split_at_the_edges():
    run("cflame", "--every", "200ms", "--wall", "-o", "%M%S.json",
        shapes(), "two-parts", 1500, 1000)
    asleep = [window for window in reports()
              if window["quality"]["off_cpu"] == window["total"] == 200 * MILLISECOND]
    assert len(asleep) >= 6
    assert all(window["total"] <= window["duration"] * 1.1 + 20 * MILLISECOND
               for window in reports())


def test_shaping_applies_to_each_window():
    run("cflame", "--every", "200ms", "--focus", "^late$", "-o", "%M%S.folded",
        shapes(), "two-parts", 0, 300000)
    lines = [line for path in files("*.folded") for line in path.read_text().splitlines()]
    assert lines and all(";late" in line for line in lines)


def test_a_note_is_shown_once_whatever_its_share():
    source = "for i in $(seq 8); do ./bare two-parts 0 30000; $0 two-parts 0 20000; done"
    subprocess.run(["strip", "-o", "bare", shapes()], check=True)
    said = run("cflame", "--every", "200ms", "-F", 997, "-o", "%M%S.json",
               "sh", "-c", source, shapes()).stderr
    assert said.count("bare has no symbols") == 1


def test_keep_prunes_only_what_this_run_wrote_and_nothing_is_overwritten():
    theirs = [Path("window.json"), Path("window_2.json")]
    for path in theirs:
        path.write_text("theirs")
    said = run("cflame", "--every", "100ms", "--keep", 2, "-o", "window.json", "sleep", 1).stderr
    count = int(re.search(r"windows written: (\d+)", said)[1])
    assert [path.read_text() for path in theirs] == ["theirs"] * 2
    newest = [Path(f"window_{number}.json") for number in (count, count + 1)]
    assert files("*") == sorted(theirs + newest)


def test_runs_that_share_a_name_do_not_replace_each_others_windows():
    processes = [start("--every", "100ms", "-o", "%M%S.svg", "sleep", 3) for _ in range(4)]
    counts = [re.search(r"windows written: (\d+)", finish(each).stderr)[1] for each in processes]
    assert len(os.listdir()) == sum(map(int, counts))


def test_an_idle_window_is_no_failure_in_a_format_that_cannot_be_empty():
    run("cflame", "--every", "200ms", "-o", "%M%S.speedscope.json",
        shapes(), "two-parts", 700, 100000)
    assert files("*.speedscope.json")


def test_a_window_that_cannot_be_written_is_reported_and_the_rest_go_on():
    said = run("cflame", "--every", "100ms", "-o", "/dev/full", "-o", "%M%S.json", "sleep", 0.5,
               status=125).stderr
    assert "No space left" in said and "windows could not be written" in said
    assert len(reports()) >= 5


def test_what_a_troubled_server_accepts_adds_up_to_what_was_recorded(server):
    def after(windows):
        wait_until(lambda: len(files("*.json")) >= windows, f"{windows} windows are written")

    def until_asked():
        count = len(server.requests)
        wait_until(lambda: len(server.requests) > count, "the server is asked")
        return len(server.requests) - 1

    def recover():
        server.behave()
        count = len(server.parts)
        wait_until(lambda: len(server.parts) > count, "the server accepts a part")

    with running(myself(), shapes(), "forever") as target:
        server.stop()
        process = start("--every", "100ms", "-F", 499, "--pid", target.pid, "-o", "%M%S.json",
                        "--push", server.url, "--spool", "spool")
        after(10)
        server.start()
        recover()
        for trouble in ({"delay": 0.5}, {"failure": 500}, {"loses_answers": True}):
            server.behave(**trouble)
            until_asked(), until_asked()
            recover()
        server.behave(failure=429)
        until_asked()
        limited = until_asked()
        recover()
        server.stop()
        after(len(files("*.json")) + 10)
        server.start()
        recover()
        after(100)
        process.send_signal(signal.SIGTERM)
        said = finish(process).stderr

    assert server.requests[limited + 1][0] - server.requests[limited][0] >= 1  # Retry-After
    assert len(server.received) > len(server.parts)  # a repeat came under its first id
    recorded = {window["start"]: window["total"] for window in reports() if window["total"]}
    assert {part.start: part.total for part in server.parts} == recorded
    assert pprof_total(server.parts) == sum(recorded.values())
    assert "pushing works again" in said and not files("spool/*/*")


def push_windows(server, *options, status=0):
    return run("cflame", "--every", "100ms", "-F", 499, "--push", server.url, "--spool", "spool",
               *options, shapes(), "two-parts", 100, 100000, status=status).stderr


def test_the_spool_survives_a_restart_and_goes_only_to_its_own_tenant(server):
    server.authorization = "something else"
    assert "for the next run" in push_windows(server, "--tenant", "a", "-o", "%M%S.json")
    recorded = {window["start"] for window in reports() if window["total"]}
    assert {path.stat().st_mode & 0o777 for path in files("spool/*/*")} == {0o600}

    server.authorization = None
    push_windows(server, "--tenant", "b")
    assert not recorded & {part.start for part in server.parts}
    push_windows(server, "--tenant", "a")
    assert recorded < {part.start for part in server.parts} and not files("spool/*/*")


def test_what_waits_for_one_user_does_not_go_to_another(server, monkeypatch):
    def push_as(user, *options):
        monkeypatch.setenv("CFLAME_PUSH_USER", user)
        push_windows(server, "--label", f"owner={user}", *options)

    def admit(user):
        server.authorization = "Basic " + base64.b64encode(f"{user}:word".encode()).decode()

    monkeypatch.setenv("CFLAME_PUSH_PASSWORD", "word")
    admit("b")
    push_as("a")
    push_as("b")
    assert {part.labels["owner"] for part in server.parts} == {"b"} and files("spool/*/*")
    admit("a")
    push_as("a", "--push", server.url + "/")  # the same server
    assert not files("spool/*/*")


def test_a_part_that_always_fails_holds_up_no_other_and_is_given_up_after_an_hour(server):
    def push_until(condition, what, status):
        with running(myself(), shapes(), "forever") as target:
            process = start("--every", "100ms", "--pid", target.pid, "--push", server.url,
                            "--spool", "spool")
            try:
                wait_until(condition, what)
            finally:
                process.terminate()
            return finish(process, status).stderr

    server.authorization = "something else"
    push_windows(server, "--label", "size=over the burst")
    stuck, *others = files("spool/*/*")
    for path in others:
        path.unlink()
    server.authorization = None
    push_until(lambda: len(server.parts) >= 3, "later windows arrive", 0)
    assert stuck.exists()

    os.utime(stuck, (time.time() - 3700,) * 2)
    said = push_until(lambda: not stuck.exists(), "it is given up", 125)
    assert "is lost: the server answered 429" in said


def test_windows_are_still_pushed_when_the_spool_cannot_be_written(server):
    with running(myself(), shapes(), "forever") as target:
        process = start("--every", "100ms", "-F", 499, "--pid", target.pid, "-o", "%M%S.json",
                        "--push", server.url, "--spool", "spool")
        server.authorization = "something else"
        wait_until(lambda: server.requests, "the server is asked")
        Path("spool").rename("moved")
        moved = time.time_ns()
        wait_until(lambda: reports() and reports()[-1]["start"] > moved + 300 * MILLISECOND,
                   "more windows are written")
        server.authorization = None
        process.terminate()
        said = finish(process).stderr
    later = {window["start"] for window in reports() if window["total"] and window["start"] > moved}
    assert later and later <= {part.start for part in server.parts}
    assert said.count("wait in memory only") == 1


def test_the_end_cuts_a_long_pause_short(server):
    server.behave(failure=503)
    with running(myself(), shapes(), "forever") as target:
        process = start("--every", "1s", "--pid", target.pid, "--push", server.url,
                        "--spool", "spool")
        wait_until(lambda: server.refusals >= 7, "the pause is 8 s or more")
        server.behave()
        process.terminate()
        finish(process)
    assert server.parts and not files("spool/*/*")


def test_a_full_spool_drops_its_oldest_and_says_so(server):
    server.authorization = "something else"
    push_windows(server)
    # The very oldest may be on its way to the server, and so be spared.
    oldest = files("spool/*/*")[1]
    os.truncate(oldest, 2_000_000)
    said = push_windows(server, "--spool-size", 1, status=125)
    assert "the spool is full" in said and not oldest.exists()
    assert 0 < sum(path.stat().st_size for path in files("spool/*/*")) <= 1_000_000


def test_a_window_that_the_server_refuses_is_reported_with_its_reason(server):
    server.behave(failure=400)
    said = push_windows(server, status=125)
    assert 'is lost: the server answered 400: {"message": "not now"}' in said
    assert not files("spool/*/*")


@pytest.mark.parametrize("options, words", [
    (["--every", "3600s"], "needs a shorter --every"),
    (["--every", "1s", "--keep", 3], "--keep is for files"),
])
def test_options_that_cannot_work_with_pushing_are_refused(server, options, words):
    said = run("cflame", *options, "--push", server.url, "--spool", "spool", "true",
               status=125).stderr
    assert words in said and not server.requests


def test_systemd_accepts_the_unit():
    need(shutil.which("systemd-analyze"), "systemd-analyze")
    unit = (ROOT / "examples" / "cflame.service").read_text()
    Path("cflame.service").write_text(unit.replace("ExecStart=", f"ExecStart={BIN}/"))
    result = subprocess.run(["systemd-analyze", "verify", "./cflame.service"], text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert result.returncode == 0 and "cflame.service" not in result.stdout, result.stdout
