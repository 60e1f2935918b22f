"""Each failure names its cause and its remedy, and each thing that would mislead gets a line."""

import errno
import os
import re
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import ROOT, need, program, run
from recording import (
    cflame, descendant_named, finish, folded, in_shared_folder, kernel_setting, milliseconds,
    myself, ordinary_user, root, running, script, shapes, wait_until_recording, with_perf,
    with_perf_as,
)

pytestmark = [with_perf, in_shared_folder]


def assert_says(stderr, cause, remedy):
    """The cause must also be in the manual, where users will search for it."""
    assert cause in stderr and remedy in stderr, stderr
    assert cause in " ".join((ROOT / "docs" / "troubleshooting.md").read_text().split())


def refused(account, *options, status=125, **settings):
    """Checks that there is one message, and that nothing ran or was written."""
    command = [] if "--pid" in options or "--" in options else ["touch", "ran"]
    stderr = account.record(*options, *command, status=status, **settings).stderr
    assert stderr.count("cflame: ") == 1, stderr
    assert not Path("ran").exists() and not Path("out.folded").exists()
    return stderr


def test_commands_that_cannot_run():
    Path("data").touch()
    Path("bad-interpreter").write_text("#!/no/such/shell\n")
    Path("bad-interpreter").chmod(0o755)
    script("true", "local")
    for command, status, words in (
        ("no-such-command", 127, "command not found"),
        ("./no-such-file", 127, "No such file"),
        ("local", 127, "did you mean ./local?"),
        ("./bad-interpreter", 127, "its interpreter"),
        ("./data", 126, "Permission denied"),
        ("/", 126, "Is a directory"),
    ):
        assert words in refused(myself(), "--", command, status=status)


def test_a_dead_pid():
    zombie = subprocess.Popen("true")
    os.waitid(os.P_PID, zombie.pid, os.WEXITED | os.WNOWAIT)
    assert f"no process {zombie.pid} is running" in refused(myself(), "--pid", zombie.pid)
    zombie.wait()
    assert f"no process {zombie.pid} is running" in refused(myself(), "--pid", zombie.pid)


@pytest.mark.parametrize("options, words", [
    (["-o", "no/such/folder.svg"], "no/such/folder.svg"),
    (["--save-raw", "no/such/folder"], "no/such/folder"),
    (["--save-raw", "out.folded"], "is an output too"),
    (["--"], "nothing to record"),
    (["--pid", "1", "true"], "a command or --pid, not both"),
    (["--pid", "12,x"], "not a list of process ids"),
    (["--pid", "-1"], "not a list of process ids"),
    (["--call-graph", "lbr"], "not one of: dwarf"),
    (["--call-graph", "dwarf,70000"], "up to 65528"),
    (["--duration", "0"], "more than 0"),
    (["--wall", "-e", "cycles"], "takes no --event"),
    (["--recorder", "xctrace"], "not one of: perf, preload, dtrace"),
    (["--recorder-arg=-operf.data"], "--save-raw"),
    (["--cmd", "record -g"], "--recorder-arg"),
    (["--perfdata", "perf.data"], "takes no command"),
    (["--post-process", "cat", "--flamechart", "-o", "x.svg"], "no order in time"),
    (["--recorder-arg=--no-such-option"], "unknown option `no-such-option'"),
])
def test_bad_requests(options, words):
    assert words in refused(myself(), *options)


def test_perf_is_missing():
    command = ["--recorder", "perf", "--", shutil.which("touch"), "ran"]
    stderr = refused(myself(), *command, env={"PATH": "/nowhere"})
    assert_says(stderr, "perf is not installed", "apt-get install linux-perf")
    assert "which PERF names" in refused(myself(), env={**os.environ, "PERF": "/no/perf"})


def test_perf_does_not_match_the_kernel():
    ubuntu = with_perf_as('echo "WARNING: perf not found for kernel $(uname -r)" >&2; exit 2')
    stderr = refused(myself(), env=ubuntu)
    assert_says(stderr, "has no build of perf for this kernel", f"linux-tools-{os.uname().release}")


def test_perf_writes_nonsense():
    impostor = with_perf_as("echo this is not a stream; exec sleep 90")
    assert impostor["PERF"] in refused(myself(), env=impostor)


def test_paranoid():
    stderr = refused(ordinary_user(), "--all-cpus")
    assert_says(stderr, "kernel.perf_event_paranoid is", "sysctl kernel.perf_event_paranoid=0")


def test_another_users_process():
    with running(root(), shapes(), "idle-threads") as target:
        assert_says(refused(ordinary_user(), "--pid", target.pid), "you may not profile", "--sudo")


def with_the_system_call_failing(failure, *prefix):
    command = [*prefix, program("forbid_perf.c"), str(failure), cflame(), "--recorder", "perf"]
    command += ["touch", "ran"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 125 and not Path("ran").exists(), result.stderr
    return result.stderr


def test_seccomp():
    stderr = with_the_system_call_failing(errno.EPERM)
    assert_says(stderr, "forbids perf_event_open", "--cap-add PERFMON")


def test_a_kernel_without_perf_events():
    stderr = with_the_system_call_failing(errno.ENOSYS)
    assert_says(stderr, "this kernel has no perf events", "CONFIG_PERF_EVENTS")


def test_the_paranoia_of_debian_and_ubuntu():
    """The machine's setting stays as it is: only this command sees a file in its place."""
    unshare = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    need(subprocess.run([*unshare, "true"]).returncode == 0, "a mount namespace")
    Path("level").write_text("4\n")
    pretend = script('mount --bind level /proc/sys/kernel/perf_event_paranoid && exec "$@"')
    stderr = with_the_system_call_failing(errno.EACCES, *unshare, pretend)
    assert "is 4, which forbids you to profile even your own programs" in stderr
    assert "sysctl kernel.perf_event_paranoid=2" in stderr


def test_an_event_in_the_kernel():
    assert "paranoid=1" in refused(ordinary_user(), "-e", "cpu-clock:k")


def test_a_tracepoint_as_a_user():
    stderr = refused(ordinary_user(), "-e", "sched:sched_switch")
    assert_says(stderr, "only root may read the tracepoint", "--sudo")


def test_a_target_that_ends_while_perf_starts():
    with running(myself(), shapes(), "idle-threads") as target:
        too_late = with_perf_as(f"kill -KILL {target.pid}; sleep 0.2; exit 1")
        stderr = refused(myself(), "--pid", target.pid, env=too_late)
    assert "ended before perf could attach" in stderr


def no_locked_memory():
    resource.setrlimit(resource.RLIMIT_MEMLOCK, (0, 0))


def test_buffers_fit_the_lock_limit():
    ordinary_user().record(shapes(), "threads", 1, 200000, preexec_fn=no_locked_memory)
    assert milliseconds(folded(), "in_thread") > 100


def test_lock_limit():
    stderr = refused(ordinary_user(), "--recorder-arg=-m1G", preexec_fn=no_locked_memory)
    assert_says(stderr, "the memory that you may lock", "sysctl kernel.perf_event_mlock_kb=")


def test_descriptor_limit():
    user = ordinary_user()
    with running(user, shapes(), "idle-threads", 200) as target:
        def limit(hard):
            return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (100, hard))

        stderr = refused(user, "--pid", target.pid, preexec_fn=limit(100))
        assert_says(stderr, "perf needs a descriptor for each of", "201 threads")
        enough = int(re.search(r"--nofile=(\d+)", stderr)[1])
        user.record("--pid", target.pid, "-d", "0.1", preexec_fn=limit(enough))


def test_a_rate_above_the_kernels():
    top = kernel_setting("perf_event_max_sample_rate")
    stderr = refused(myself(), "-F", top + 1)
    assert_says(stderr, "above kernel.perf_event_max_sample_rate", f"which is {top}")


def test_an_unknown_event():
    assert_says(refused(myself(), "-e", "no-such-event"), "perf knows no event", "perf list")


def test_a_perf_without_tracepoints():
    words = "event syntax error: x\\nlibtraceevent is necessary for tracepoint support\\n"
    lacking = with_perf_as(f"printf '{words}' >&2; exit 129")
    stderr = refused(myself(), "-e", "sched:sched_switch", env=lacking)
    assert_says(stderr, "built without tracepoints", "PERF=")


def test_an_event_that_cannot_be_sampled():
    no_such_counter = "software/config=999/"
    assert_says(refused(myself(), "-e", no_such_counter), "this machine cannot sample", "--event")


def test_sudo_is_missing():
    environment = {"PATH": "/nowhere", "PERF": shutil.which("perf")}
    stderr = refused(ordinary_user(), "--sudo", "--", shutil.which("true"), env=environment)
    assert_says(stderr, "sudo is not in PATH", "as root")


def test_a_set_uid_program_ends_the_sampling():
    need(not os.statvfs(".").f_flag & os.ST_NOSUID, "a folder that allows set-uid programs")
    Path("private").mkdir(0o700)
    os.chown("private", ordinary_user().uid, -1)
    root()
    sleep = shutil.copy(shutil.which("sleep"), "private/sleep")
    os.chown(sleep, 1, -1)
    os.chmod(sleep, 0o4755)
    assert_says(ordinary_user().record(sleep, "0.5").stderr, "stopped by itself", "set-uid")


def test_only_a_recorder_that_hangs_is_killed():
    """Both take seconds of waiting, so they run side by side."""
    os.mkfifo("unread")
    with open(os.open("unread", os.O_RDONLY | os.O_NONBLOCK), "rb") as unread:
        held_up = myself().start("--save-raw", "unread", shapes(), "deep", 40, 50000)
        assert held_up.stdout.readline()  # the workload's last words
        hanging = with_perf_as("trap '' INT; perf \"$@\"; exec sleep 90")
        stderr = myself().record(shapes(), "threads", 1, 50000, env=hanging).stderr
        assert_says(stderr, "did not stop when asked, and was killed", "the graph is partial")
        assert milliseconds(folded(), "in_thread") > 35

        time.sleep(0.5)
        assert held_up.poll() is None
        os.set_blocking(unread.fileno(), True)
        unread.read()
    assert "partial" not in finish(held_up).stderr


def test_few_samples():
    stderr = myself().record(shapes(), "threads", 1, 20000).stderr
    assert_says(stderr, "so few samples give only rough shares", "--freq")


def test_no_samples_still_draws():
    stderr = run("cflame", "-F", 1, "true").stderr
    assert_says(stderr, "the graph is empty", "--freq")
    assert "no samples" in Path("flamegraph.svg").read_text().lower()


def test_the_delay_outlasts_the_program():
    assert_says(myself().record("--delay", "1m", "true").stderr, "before --delay had passed", "")


def test_a_program_that_mostly_slept():
    assert_says(myself().record("sleep", "0.3").stderr, "which this graph does not show", "--wall")


def test_kernel_time_that_a_user_cannot_sample():
    stderr = ordinary_user().record(shapes(), "in-kernel", 0, 300000).stderr
    assert_says(stderr, "because it was spent in the kernel", "--sudo")
    assert "not sampled" not in root().record(shapes(), "in-kernel", 0, 300000).stderr


def test_tasks_shorter_than_the_period():
    stderr = myself().record("-F", 99, shapes(), "forks", 150, 2000).stderr
    assert_says(stderr, "less than the sampling period", "raise --freq from 99")


def test_children_older_than_an_attach():
    with running(myself(), "sh", "-c", f"{shapes()} forever & wait") as target:
        child = descendant_named(target.pid, "shapes")
        try:
            stderr = myself().record("--pid", target.pid, "-d", "0.5").stderr
        finally:
            os.kill(child, signal.SIGKILL)
    assert_says(stderr, "children older than the recording", "add them to --pid")


def test_lost_samples():
    with running(myself(), shapes(), "forever") as target:
        process = myself().start("--pid", target.pid, "--recorder-arg=-m256K", "-o", "out.svg")
        wait_until_recording(process)
        perf = descendant_named(process.pid, "perf")
        for number in (signal.SIGSTOP, signal.SIGCONT):
            os.kill(perf, number)
            time.sleep(0.4)
        process.terminate()
        assert_says(finish(process).stderr, "of the samples were lost", "lower --freq")
    assert "lost" in Path("out.svg").read_text()


@pytest.mark.parametrize("options, flags, depth, cause, remedy", [
    (["--call-graph", "dwarf,4096"], [], 20, "deeper than the part that is copied", "dwarf,65528"),
    ([], [], 100, "deeper than the 64 KB that perf can copy", "--call-graph fp"),
    (["--call-graph", "fp"], ["-fno-omit-frame-pointer"], 300,
     "more frames than kernel.perf_event_max_stack", "--call-graph dwarf"),
    ([], ["-g0", "-fno-asynchronous-unwind-tables", "-fomit-frame-pointer"], 3,
     "neither unwind tables nor frame pointers", "-fasynchronous-unwind-tables"),
    (["--call-graph", "fp"], ["-fomit-frame-pointer"], 3, "has no frame pointers", "dwarf"),
], ids=["small copy", "deep stack", "long chain", "no tables", "no frame pointers"])
def test_truncated_stacks(options, flags, depth, cause, remedy):
    stderr = myself().record(*options, shapes(*flags), "deep", depth, 100000).stderr
    assert_says(stderr, cause, remedy)
    assert milliseconds(folded(), "[truncated]") > 70


def test_stacks_through_a_file_that_cannot_be_read():
    user, closed = ordinary_user(), shutil.copy(shapes(), "./closed")
    with running(user, closed, "forever") as target:
        os.chmod(closed, 0)
        stderr = user.record("--pid", target.pid, "-d", "0.5").stderr
    assert_says(stderr, "they run through a file that was deleted or replaced", "--sudo")


def test_samples_without_a_user_stack():
    stderr = root().record("-F", 4999, shapes(), "heavy-exec", 300).stderr
    assert_says(stderr, "the kernel gave no user stack", "")


def test_a_hot_module_without_symbols():
    stderr = myself().record(shapes("-s"), "threads", 1, 200000).stderr
    assert re.search(r"shapes.*symbols|symbols.*shapes", stderr), stderr
