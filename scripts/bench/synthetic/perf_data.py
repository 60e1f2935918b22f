"""A profile as `perf record -g` would save it, and a binary that has its functions' names.

lib/format/perf.h has the layout."""

import functools
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path

from scripts.bench.synthetic.shapes import PERIOD, PID, Profile
from scripts.bench.synthetic.text import FUNCTION_SIZE, address_of

MMAP, COMM, FORK, SAMPLE, ATTRIBUTE, FINISHED_ROUND = 1, 3, 7, 9, 64, 68
IN_USER_MODE = 2
FIELDS = 0x127  # IP, TID, TIME, CHAIN and PERIOD
FLAGS = 1 << 5 | 1 << 18  # EXCLUDE_KERNEL and SAMPLE_ID_ALL
USER_CHAIN = 2**64 - 512
LOAD_ADDRESS = 0x55D0C0A00000
SAMPLES_A_ROUND = 100

CPU_CLOCK = struct.pack("<IIQQQQQ60xH2x", 1, 112, 0, PERIOD, FIELDS, 0, FLAGS, 65535)


def link(profile: Profile, binary: Path) -> int:
    """Makes the binary, and returns the first function's offset in it."""
    source = "".join(
        f'.type "{name}", %function\n.size "{name}", {FUNCTION_SIZE}\n'
        f'"{name}": .skip {FUNCTION_SIZE}\n'
        for name in profile.functions
    )
    compiler = ["cc", "-shared", "-nostdlib", "-x", "assembler", "-", "-o", str(binary)]
    subprocess.run(compiler, input=source, text=True, check=True)
    symbols = subprocess.check_output(["nm", "--portability", binary], text=True)
    return int(symbols.partition("\nmain t ")[2].split(maxsplit=1)[0], 16)


def record(kind: int, body: bytes) -> bytes:
    return struct.pack("<IHH", kind, IN_USER_MODE, 8 + len(body)) + body


def event(kind: int, fields: bytes, text: str | None, tid: int, time: int) -> bytes:
    if text is not None:
        fields += text.encode() + bytes(8 - len(text.encode()) % 8)
    return record(kind, fields + struct.pack("<iiQ", PID, tid, time))


def records(profile: Profile, binary: Path) -> Iterator[bytes]:
    start = LOAD_ADDRESS + link(profile, binary)
    address = functools.cache(lambda site: struct.pack("<Q", start + address_of(site)))
    yield event(COMM, struct.pack("<ii", PID, PID), profile.threads[0], PID, 0)
    mapping = struct.pack("<iiQQQ", PID, PID, LOAD_ADDRESS, binary.stat().st_size, 0)
    yield event(MMAP, mapping, str(binary), PID, 0)

    started = {PID}
    for number, sample in enumerate(profile.samples):
        tid, time = PID + sample.thread, 5000 * 10**9 + number * PERIOD
        if tid not in started:
            started.add(tid)
            fork = struct.pack("<iiiiQ", PID, PID, tid, PID, time - 2)
            yield event(FORK, fork, None, PID, time - 2)
            name = profile.threads[sample.thread]
            yield event(COMM, struct.pack("<ii", PID, tid), name, tid, time - 1)
        fields = struct.pack("<iiQQQQ", PID, tid, time, PERIOD, len(sample.sites) + 1, USER_CHAIN)
        chain = b"".join(map(address, sample.sites))
        yield record(SAMPLE, chain[:8] + fields + chain)
        if number % SAMPLES_A_ROUND == 0:
            yield record(FINISHED_ROUND, b"")


def pipe_layout(profile: Profile, binary: Path) -> Iterator[bytes]:
    yield struct.pack("<8sQ", b"PERFILE2", 16) + record(ATTRIBUTE, CPU_CLOCK)
    yield from records(profile, binary)


def file_layout(profile: Profile, binary: Path) -> Iterator[bytes]:
    header = struct.Struct("<8s6Q48x")
    attribute = CPU_CLOCK + bytes(16)  # and no ids
    data = b"".join(records(profile, binary))
    sections = header.size, len(attribute), header.size + len(attribute), len(data)
    yield header.pack(b"PERFILE2", header.size, len(attribute), *sections) + attribute
    yield data
