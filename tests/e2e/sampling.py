"""What the tests of libcflame's sampler and of the preload recorder share."""

import os

import pytest

from harness import PORTABLE, program
from recording import milliseconds

with_sampler = pytest.mark.skipif(PORTABLE, reason="the sampler needs Linux")

STRESS_SECONDS = int(os.environ.get("CFLAME_STRESS_SECONDS", 2))


def plugin(worker):
    return program("sampler/plugin.c", "-shared", "-fPIC", f"-DWORKER={worker}")


def assert_took(stacks, expected, *frames):
    """A busy machine's ticks can miss a thread for a while, and what follows its last is lost."""
    assert 0.6 * expected <= milliseconds(stacks, *frames) <= 1.4 * expected, stacks


def assert_plugins_are_told_apart(stacks):
    """The second is loaded where the first was."""
    assert_took(stacks, 150, "main", "plugin_run", "first_worker")
    assert_took(stacks, 150, "main", "plugin_run", "second_worker")
