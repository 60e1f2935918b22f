"""A profile as spans: a call lasts from the first of its thread's samples that has it to the last.

lib/format/measureme.h has the layout."""

import itertools
import json
import operator
import struct
from collections.abc import Iterator, Sequence

from scripts.bench.synthetic.shapes import PERIOD, PID, SITES, Profile

VERSION = 9
PAGE_SIZE = 256 << 10
METADATA_ID, FIRST_CONCRETE_ID = 100_000_001, 100_000_003
EVENT = struct.Struct("<QQIIIHH")


def header(magic: bytes) -> bytes:
    return struct.pack("<4sI", magic, VERSION)


def events(profile: Profile, kind: int, labels: Sequence[int]) -> Iterator[bytes]:
    stacks: list[list[list[int]]] = [[] for _ in profile.threads]
    for sample in profile.samples:
        stacks[sample.thread].append([site // SITES for site in reversed(sample.sites)])
    for thread, history in enumerate(stacks):
        before: list[int] = []
        starts: list[int] = []
        history.append([])
        for number, stack in enumerate(history):
            now = number * PERIOD
            kept = sum(itertools.takewhile(bool, map(operator.eq, before, stack)))
            for function, start in zip(reversed(before[kept:]), reversed(starts[kept:])):
                times = start & 0xFFFFFFFF, now & 0xFFFFFFFF, now >> 32, start >> 32
                yield EVENT.pack(kind, labels[function], PID + thread, *times)
            before, starts[kept:] = stack, [now] * (len(stack) - kept)


def pages(profile: Profile) -> Iterator[bytes]:
    metadata = json.dumps({"start_time": 1, "process_id": PID, "cmd": "server"})
    strings = [text.encode() + b"\xff" for text in [metadata, "Function", *profile.functions]]
    addresses = list(itertools.accumulate(map(len, strings), initial=len(header(b"MMSD"))))
    _, kind, *labels = (FIRST_CONCRETE_ID + address for address in addresses)
    streams = [
        header(b"MMES") + b"".join(events(profile, kind, labels)),
        header(b"MMSD") + b"".join(strings),
        header(b"MMSI") + struct.pack("<QQ", METADATA_ID, addresses[0]),
    ]
    yield header(b"MMPD")
    for tag, stream in enumerate(streams):
        for start in range(0, len(stream), PAGE_SIZE):
            page = memoryview(stream)[start:][:PAGE_SIZE]
            yield struct.pack("<BI", tag, len(page)) + page
