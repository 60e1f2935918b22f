"""--recorder preload, and falling back to it."""

import errno
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BIN, BUILD, need, parse_folded, program, run, share
from recording import folded, script
from sampling import (
    STRESS_SECONDS, assert_plugins_are_told_apart, assert_took, plugin, with_sampler,
)
from test_known_shares import SHARES

pytestmark = with_sampler

NOTICE = "so this uses --recorder preload"


def record(*arguments, **options):
    return run("cflame", "--recorder", "preload", "-o", "out.folded", *arguments, **options)


def play(*scene):
    names_kept = ["-fno-ipa-icf", "-fno-ipa-sra", "-fno-ipa-cp"]
    return record(program("sampler/unaware.c", *names_kept), *scene)


def known_shares():
    return program("known_shares.c", "-fomit-frame-pointer")


def with_perf_forbidden(*arguments, status=0):
    command = [program("forbid_perf.c"), errno.EPERM, BIN / "cflame", "-o", "out.folded"]
    command += arguments
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=120)
    assert result.returncode == status, result.stderr
    return result.stderr


def test_shares_are_true_where_perf_is_forbidden():
    assert NOTICE in with_perf_forbidden("--", known_shares(), 3000).splitlines()[0]
    stacks = folded()
    for function, expected in SHARES.items():
        drawn = share(stacks, "_start", "main", "one_round", function, "spin")
        assert drawn == pytest.approx(expected, abs=3)
    assert share(stacks, "[truncated]") <= 1


@pytest.mark.parametrize("options", [
    ["--recorder", "perf", "true"], ["--event", "cpu-clock", "true"], ["--wall", "true"],
    ["--pid", os.getpid()],
])
def test_some_requests_never_fall_back(options):
    assert NOTICE not in with_perf_forbidden(*options, status=125)


@pytest.mark.parametrize("perf", [None, 'echo "WARNING: perf not found for kernel" >&2; exit 2'])
def test_an_installed_cflame_falls_back_without_perf(perf):
    need(not Path("/usr/sbin/perf").exists(), "a perf that PATH can hide")
    shutil.copytree(BUILD / "lib" / "cflame", "prefix/lib/cflame")
    Path("prefix/bin").mkdir()
    Path("link").symlink_to(shutil.copy(BIN / "cflame", "prefix/bin"))
    if perf:
        script(perf, "perf")
    command = ["-o", "out.folded", known_shares(), 200]
    stderr = run(Path("link").absolute(), *command, env={"PATH": os.getcwd()}).stderr
    assert "perf is not installed" in stderr and NOTICE in stderr
    assert_took(folded(), 200, "main")


def test_children_are_followed_through_fork_and_exec_and_saved_as_one_stream():
    loop = "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done"
    line = f"{known_shares()} 200 & ({loop}); wait; exec {known_shares()} 200"
    record("--save-raw", "raw", "sh", "-c", line)
    stacks = folded()
    assert_took(stacks, 400, "known_shares", "main", "one_round")
    assert share(stacks, "sh") > 1
    assert parse_folded(run("cflame-collapse", "raw").stdout) == stacks


def test_the_status_and_the_users_own_preloads_are_kept_and_nothing_is_left(tmp_path_factory):
    temporary = tmp_path_factory.mktemp("t")
    environment = {**os.environ, "LD_PRELOAD": "libm.so.6", "TMPDIR": str(temporary),
                   "ASAN_OPTIONS": "verify_asan_link_order=0"}
    line = 'echo $LD_PRELOAD; stat -c %a "${CFLAME_PRELOAD_SOCKET%/*}"; exit 7'
    preloads, mode = record("sh", "-c", line, status=7, env=environment).stdout.split()
    assert preloads.startswith("libm.so.6:") and mode == "700"
    assert not list(temporary.iterdir())


def test_brief_threads_that_block_every_signal():
    play("masked-threads")
    assert share(folded(), "brief_work") > 80


@pytest.mark.parametrize("scene", ["daemon", "alone", "small-signal-stack", "end-main-thread"])
def test_programs_that_could_be_upset(scene):
    stdout = play(scene).stdout
    assert stdout == ("left in the buffer" if scene == "end-main-thread" else "")
    assert_took(folded(), 200, "work")


@pytest.mark.parametrize("sanitizer, is_entered", [
    ("address", True), ("address -static-libasan", True),
    ("thread", False), ("thread -static-libtsan", False),
])
def test_programs_built_with_a_sanitizer_still_run(sanitizer, is_entered):
    sanitized = program("known_shares.c", *f"-fsanitize={sanitizer}".split())
    need(subprocess.run([sanitized, "1"]).returncode == 0, f"a working -fsanitize={sanitizer}")
    assert ("did not load" not in record(sanitized, 100).stderr) == is_entered


def test_the_diagnosis_suggests_no_option_that_it_refuses():
    stderr = record("sleep", "0.3").stderr
    assert "was waiting" in stderr and "--wall" not in stderr


def test_libraries_that_come_and_go():
    play("plugins", plugin("first_worker"), plugin("second_worker"))
    assert_plugins_are_told_apart(folded())


def test_a_program_that_takes_the_signal():
    assert "took over SIGURG" in play("take-signal").stderr


def test_programs_that_cannot_be_entered():
    static = program("known_shares.c", "-static")
    assert "is statically linked" in record(static, status=125).stderr
    Path("indirect").write_text(f"#!{static} 0\n")
    Path("indirect").chmod(0o755)
    assert "did not load the preload recorder's library" in record("./indirect").stderr

    need(os.geteuid() == 0, "root")
    shutil.copy(known_shares(), "privileged")
    os.chown("privileged", 1, 1)
    os.chmod("privileged", 0o4755)
    assert "is set-uid" in record("./privileged", status=125).stderr


def test_a_program_that_changes_its_user():
    """libc aborts unless all threads agree, and setpriv gives capabilities to only one."""
    need(os.geteuid() == 0 and shutil.which("setpriv"), "root and setpriv")
    record("setpriv", "--reuid=1", "--regid=1", "--clear-groups", "true")
    play("drop-privileges")
    assert_took(folded(), 200, "work")


def test_options_that_need_perf():
    assert "takes no --wall" in record("--wall", "true", status=125).stderr


def test_stress():
    record(program("sampler/stress.cc"), STRESS_SECONDS, plugin("first_worker"))
    assert share(folded(), "[truncated]") < 10
