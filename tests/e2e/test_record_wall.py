"""--wall, on a program that times its own phases."""

import pytest

from harness import program, share
from recording import (
    folded, in_shared_folder, milliseconds, myself, ordinary_user, root, running, shapes, with_perf,
)

pytestmark = [with_perf, in_shared_folder]


def own_timings(stdout):
    return {name: int(length) / 1000 for name, length in map(str.split, stdout.splitlines())}


def test_each_phase_is_within_three_percent():
    result = root().record("--wall", program("phases.c"))
    timings = own_timings(result.stdout)
    assert len(timings) == 5
    for phase, length in timings.items():
        assert milliseconds(folded(), phase) == pytest.approx(length, rel=0.03), phase
    for phase in ("phase_long_sleep", "phase_lock", "phase_pipe"):
        assert milliseconds(folded(), phase, "[off-cpu]") > 0.9 * timings[phase]
    assert "blocked for" in result.stderr and "--sudo" not in result.stderr


def test_without_privilege_blocked_time_claims_no_stack():
    result = ordinary_user().record("--wall", shapes(), "two-parts", 500, 50000)
    blocked = {stack: weight for stack, weight in folded().items() if "[off-cpu]" in stack}
    assert list(blocked) == [("shapes", "[off-cpu]")]
    assert milliseconds(blocked) >= 495
    assert "with --sudo it hangs under the stack that blocked" in result.stderr


def test_threads_that_sleep_through_an_attach_are_shown():
    with running(myself(), shapes(), "idle-threads", 3) as target:
        myself().record("--wall", "--pid", target.pid, "-d", "0.3")
    assert milliseconds(folded()) == pytest.approx(4 * 300, rel=0.03)
    assert share(folded(), "[off-cpu]") > 99
