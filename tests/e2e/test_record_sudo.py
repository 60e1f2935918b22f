"""--sudo, through real sudo. These tests add a user to the machine, so they run only in CI."""

import os
import shutil
import subprocess
from pathlib import Path

from harness import program, share
from recording import (
    Terminal, descendants, finish, folded, in_shared_folder, root, running, shapes,
    wait_until_recording, with_perf,
)

pytestmark = [with_perf, in_shared_folder]


def test_only_the_recorder_runs_as_root(sudoer):
    with running(sudoer, shapes(), "idle-threads") as target:
        process = sudoer.start("--pid", target.pid, "--save-raw", "raw")
        wait_until_recording(process)
        as_root = {name for pid, name in descendants(process.pid).items()
                   if "\nUid:\t0\t0" in Path(f"/proc/{pid}/status").read_text()}
        process.terminate()
        finish(process)
    assert "perf" in as_root and as_root <= {"perf", "sudo", "cat"}
    assert {os.stat(name).st_uid for name in ("raw", "out.folded")} == {sudoer.uid}


def test_kernel_frames_have_names(sudoer):
    sudoer.record(shapes(), "in-kernel", 0, 200000)
    assert share(folded(), "main", "vfs_read") > 80


def test_a_root_process_with_an_unreadable_program_has_names(sudoer):
    secret = shutil.copy(shapes(), "./secret")
    os.chmod(secret, 0o700)
    with running(root(), secret, "forever") as target:
        sudoer.record("--pid", target.pid, "-d", "0.5")
    assert share(folded(), "main", "forever") > 90


def test_when_only_perf_is_allowed_the_missing_names_are_listed(sudoer):
    sudoer.allow(f"NOPASSWD: {shutil.which('perf')}")
    stderr = sudoer.record(shapes(), "in-kernel", 0, 200000).stderr
    assert "names from /proc/kallsyms are missing" in stderr
    assert share(folded(), "main") > 80 and share(folded(), "vfs_read") == 0


def test_when_perf_is_not_allowed_nothing_runs(sudoer):
    stderr = sudoer.allow("NOPASSWD: /bin/true").record("touch", "ran", status=125).stderr
    assert "sudo will not run" in stderr and "NOPASSWD: /" in stderr
    assert os.listdir() == []


def test_flags_reach_sudo(sudoer):
    stderr = sudoer.record("-v", "--sudo=-H -u root", "true").stderr
    assert "sudo -H -u root -n -- " in stderr


def test_a_password_prompt(sudoer):
    subprocess.run(["chpasswd"], input=f"{sudoer.name}:{sudoer.password}", text=True, check=True)
    with Terminal(sudoer.allow("ALL")) as terminal:
        terminal.record(program("signals.c"), 2, "trap")
        terminal.expect("password for|Password:")  # sudo-rs has the second
        terminal.type(sudoer.password + "\n")
        terminal.expect(f"user {sudoer.uid}\\.")
        terminal.type("\x03")
        assert terminal.status() == 7
        assert sudoer.password not in terminal.screen and "missing" not in terminal.screen
    assert share(folded(), "after_signal") > 5


def test_a_password_without_a_terminal_runs_nothing(sudoer):
    result = sudoer.allow("ALL").record("touch", "ran", status=125, start_new_session=True)
    assert "sudo did not let you in" in result.stderr and os.listdir() == []
