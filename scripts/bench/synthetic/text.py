"""A profile as each tool would print it."""

import collections
import functools
from collections.abc import Callable, Iterator

from scripts.bench.synthetic.shapes import PERIOD, PID, SITES, Profile, Sample

FUNCTION_SIZE = 256


def offset_of(site: int) -> int:
    return 17 + site % SITES * 59


def address_of(site: int) -> int:
    """From the start of the first function."""
    return site // SITES * FUNCTION_SIZE + offset_of(site)


def frame_lines(line: Callable[[int], str]) -> Callable[[Sample], str]:
    remembered = functools.cache(line)
    return lambda sample: "".join(map(remembered, sample.sites))


def perf_script(profile: Profile) -> Iterator[str]:
    frames = frame_lines(
        lambda site: f"\t{0x55D0C0A01000 + address_of(site):16x} "
        f"{profile.name(site)}+{offset_of(site):#x} (/usr/bin/server)\n"
    )
    for number, sample in enumerate(profile.samples):
        task = f"{profile.threads[sample.thread]} {PID + sample.thread:5}"
        time = 5000 + number * PERIOD / 1e9
        yield f"{task} {time:12.6f}: {PERIOD:10} cpu-clock:ppp: \n{frames(sample)}\n"


def dtrace(profile: Profile) -> Iterator[str]:
    """Like the bpftrace map, it has an entry for each sample, as if printed and cleared often."""
    frames = frame_lines(lambda site: f"{'':14}server`{profile.name(site)}+{offset_of(site):#x}\n")
    yield "CPU     ID                    FUNCTION:NAME\n  0  64091  :tick-60s\n\n"
    for sample in profile.samples:
        yield f"\n  {profile.threads[sample.thread]:50}\n{frames(sample)}{1:17}\n"


def bpftrace(profile: Profile) -> Iterator[str]:
    frames = frame_lines(lambda site: f"    {profile.name(site)}+{offset_of(site)}\n")
    yield "Attaching 1 probe...\n\n"
    for sample in profile.samples:
        yield f"@[\n{frames(sample)}, {profile.threads[sample.thread]}]: 1\n"


def folded(profile: Profile) -> Iterator[str]:
    name = functools.cache(profile.name)
    counts = collections.Counter(
        ";".join([profile.threads[sample.thread], *map(name, reversed(sample.sites))])
        for sample in profile.samples
    )
    for stack in sorted(counts):
        yield f"{stack} {counts[stack]}\n"
