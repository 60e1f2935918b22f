"""libcflame's sampler, in programs that link it."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

from harness import BUILD, DATA, ROOT, need, parse_folded, program, run, share
from sampling import (
    STRESS_SECONDS, assert_plugins_are_told_apart, assert_took, plugin, with_sampler,
)

pytestmark = with_sampler

SANITIZERS = [f"-fsanitize={names}" for names in [os.environ.get("CFLAME_SANITIZE")] if names]


def linked(source, *flags):
    return program(source, f"-I{ROOT}", BUILD / "lib" / "libcflame.a", *SANITIZERS, *flags)


def execute(*command, status=0):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True,
                            timeout=STRESS_SECONDS + 60)
    # In a forked child, LeakSanitizer remarks on the parent's threads.
    complaints = [line for line in result.stderr.splitlines() if "was not suspended" not in line]
    assert (result.returncode, complaints) == (status, [])
    return result.stdout


def play(*scene, status=0):
    return execute(linked("sampler/linked.c", "-fno-ipa-icf"), *scene, status=status)


def read(*arguments):
    result = run("cflame-collapse", *(arguments or ["out.perf"]))
    assert "cut short" not in result.stderr and "damaged" not in result.stderr
    return parse_folded(result.stdout)


def test_threads_old_and_new_are_weighed_by_cpu_time():
    Path("out.perf").touch(0o644)
    play("threads")
    stacks = read()
    assert_took(stacks, 100, "linked", "_start", "main", "in_main")
    assert_took(stacks, 200, "linked", "older_thread")
    assert_took(stacks, 300, "newer", "newer_thread")
    assert share(stacks, "[truncated]") < 2
    assert Path("out.perf").stat().st_mode & 0o777 == 0o600


def test_the_wall_clock_sees_a_blocked_thread():
    elapsed = int(play("wall"))
    assert_took(read(), elapsed, "blocked_thread")


def test_requests_are_met_or_time_out():
    play("requests")
    stacks = read()
    assert sum(stacks.values()) == 6
    assert sum(weight for stack, weight in stacks.items() if "blocked_thread" in stack) == 5


def test_rotation_loses_and_repeats_nothing():
    play("rotation", "1.perf", "2.perf", "3.perf")
    results = [run("cflame-collapse", path, status=None) for path in Path().glob("*.perf")]
    parts = [parse_folded(result.stdout) for result in results if result.returncode == 0]
    assert sum(sum(part.values()) for part in parts) == 200
    assert all(share(part, "request_many") == 100 for part in parts)


def test_a_forked_child_writes_a_file_of_its_own():
    child = read(f"out.perf.{play('fork')}")
    assert_took(child, 100, "main", "in_child")
    assert share(child, "in_main") == 0 and share(read(), "in_child") == 0


def test_a_child_of_a_threaded_program_is_sampled_only_if_it_can_start_a_thread():
    assert_took(read(f"out.perf.{play('fork-beside-thread')}"), 100, "main", "in_child")
    assert not os.path.exists(f"out.perf.{play('fork-beside-thread', 'broken')}")


def test_a_fork_blocks_sigchld_only_if_it_has_a_handler():
    play("child-signal")


def test_libraries_that_come_and_go():
    play("plugins", plugin("first_worker"), plugin("second_worker"))
    assert_plugins_are_told_apart(read())


def test_a_killed_process_leaves_what_it_flushed():
    play("killed", status=-signal.SIGKILL)
    assert_took(read(), 200, "in_main")


def test_a_full_disk_is_an_error_and_the_file_stays_readable():
    play("full-disk")
    assert_took(read(), 100, "in_main")


def test_a_small_signal_stack_is_avoided():
    play("small-signal-stack")
    assert_took(read(), 100, "in_main")


def test_a_host_without_standard_output_does_not_print_into_the_file():
    play("closed-output")


def test_refusals_leave_errno_and_handlers_alone():
    play("refusals")


def test_stress():
    execute(linked("sampler/stress.cc", "-DLINKED"), STRESS_SECONDS, plugin("first_worker"))
    assert share(read("out.perf", "other.perf"), "stress") > 90


def test_perf_script_reads_and_unwinds_the_file():
    need(shutil.which("perf"), "perf")
    execute(linked("sampler/chain.c"))
    text = subprocess.check_output(["perf", "script", "--no-inline", "-i", "out.perf"], text=True)
    theirs = parse_folded(run("cflame-collapse", input=text).stdout)
    assert share(theirs, "main", "outer", "middle", "leaf") > 50
    assert sum(theirs.values()) == sum(read().values())


def test_a_recording_from_aarch64_unwinds_here():
    shutil.copytree(DATA / "sampler", "root/tmp/fixture")
    stacks = read("--symfs", "root", DATA / "sampler" / "aarch64.perf")
    assert all(stack[-4:] == ("main", "outer", "middle", "leaf") for stack in stacks), stacks


def test_only_the_prefix_is_exported():
    for library, flag in [("libcflame.a", "--extern-only"), ("libcflame.so", "--dynamic")]:
        names = execute("nm", flag, "--defined-only", "-j", BUILD / "lib" / library)
        assert "cflame_sampler_start" in names
        assert all("cflame_" in name for name in names.split() if not name.endswith(":"))


def test_the_example():
    flags = [f"-I{ROOT}/lib/cflame", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lcflame"]
    execute(program(ROOT / "examples" / "sampler.c", *flags, *SANITIZERS))
    assert share(read("sorting.perf"), "main") > 90
