"""Input that is large enough to be shared among threads gives what one thread gives."""

import functools
import gzip
import random
from pathlib import Path

import pytest

from extremes import bpftrace, dtrace, folded, perf
from harness import run
from samples import OUTPUTS, each_output, perf_text, zstd
from tmux import tmux  # noqa: F401 (a fixture)

BLOCK = 256 << 10


def stacks(count, seed=1, root=()):
    chance = random.Random(seed)
    return [([*root, *(f"größe{chance.randrange(3000)}" for _ in range(8))], 3)
            for _ in range(count)]


def timed(samples):
    return perf_text((f"kiln{i % 5} 1/{i % 7}", ";".join(stack), 1)
                     for i, (stack, _) in enumerate(samples)).encode()


@functools.cache
def text_for_four_threads(form):
    """A file gets its fourth thread at 36 blocks."""
    text = form(stacks(2000))
    return text * (37 * BLOCK // len(text) + 1)


@pytest.mark.parametrize("form", [perf, dtrace, bpftrace, folded])
def test_folding_a_file_and_a_pipe(form):
    text = text_for_four_threads(form)
    Path("input").write_bytes(text)
    alone = run("cflame-collapse", "-n", 1, "input", text=False).stdout
    assert alone.count(b"\n") == 2000
    assert run("cflame-collapse", "-n", 4, "input", text=False).stdout == alone
    assert run("cflame-collapse", "-n", 4, input=text).stdout == alone


@pytest.mark.parametrize("pack", [functools.partial(gzip.compress, compresslevel=1), zstd])
def test_folding_compressed_input_with_a_timeline(pack):
    packed = pack(timed(stacks(1000) * 8))
    alone, shared = (run("cflame-render", "--format", "trace", "-n", count, input=packed).stdout
                     for count in (1, 4))
    assert alone == shared


def test_a_refusal_stops_every_thread():
    text = text_for_four_threads(folded)
    Path("input").write_bytes(text + b"a" + b";b" * 65535 + b" 1\n" + text)
    alone, shared = (run("cflame-collapse", "-n", count, "input", status=2) for count in (1, 4))
    assert alone.stderr == shared.stderr


def test_every_writer():
    Path("input").write_bytes(folded(stacks(15_000)))

    def written(threads):
        run("cflame-render", "-n", threads, "input", *each_output())
        return [Path(name).read_bytes() for name in OUTPUTS]

    assert written(1) == written(4)


def test_comparing():
    Path("before").write_bytes(folded(stacks(5000)))
    Path("after").write_bytes(folded(stacks(5000, seed=2)))
    alone, shared = (run("cflame-diff", "--nthreads", count, "--format", "svg", "before", "after")
                     for count in (1, 4))
    assert alone.stdout == shared.stdout


def test_views_that_are_worked_out_in_the_background(tmux):  # noqa: F811
    Path("input").write_bytes(folded(stacks(3000, root=["main", "bake"])))
    tmux.run("cflame-view", "input")
    tmux.expect("bake")
    tmux.keys("/", "^bake$", "Enter", "n", "c")
    tmux.expect("(?i)callees")
    tmux.keys("Tab", "Tab", "Tab")
    tmux.quit()
