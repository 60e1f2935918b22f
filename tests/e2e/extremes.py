"""Input at the limits, in each format, and running a command with little to spare."""

import itertools
import resource
import struct

from harness import SANITIZED, run

MOST_FRAMES = 65_535
MOST_WEIGHT = 2**64 - 1
MIB = 1 << 20


def caps(megabytes, seconds=10):
    """For preexec_fn. The stack has room for no recursion of 65,535 levels, and the time for no
    work that is quadratic in them. A sanitizer needs more of everything."""
    def apply():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_STACK, (MIB // 2,) * 2)
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes * MIB,) * 2)
            resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)

    return apply


def capped(command, *arguments, megabytes=512, **options):
    """On one thread, since the others would have stacks of their own."""
    options.setdefault("text", False)
    return run(command, "--nthreads", 1, *arguments, preexec_fn=caps(megabytes), **options)


def distinct(depth):
    return [f"f{level}" for level in range(depth)]


# Each of these takes pairs of a stack, from its root, and a weight.


def folded(samples):
    return "".join(f"{';'.join(stack)} {weight}\n" for stack, weight in samples).encode()


def lines(form, stack):
    return "".join(map(form.format, reversed(stack)))


def perf(samples):
    return "".join(f"kiln 1 1.000000: {weight} cycles:\n" + lines("\t1 {} (/x)\n", stack) + "\n"
                   for stack, weight in samples).encode()


def dtrace(samples):
    return "".join("\n" + lines("  kiln`{}+0x1\n", stack) + f"  {weight}\n"
                   for stack, weight in samples).encode()


def bpftrace(samples):
    return "".join("@[\n" + lines("    {}+1\n", stack) + f"]: {weight}\n"
                   for stack, weight in samples).encode()


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def pprof(samples):
    names = dict.fromkeys(name for stack, _ in samples for name in stack)
    ids = dict(zip(names, itertools.count(2)))
    parts = [field(1, field(1, 1) + field(2, 1))]
    for stack, weight in samples:
        locations = b"".join(varint(ids[name]) for name in reversed(stack))
        parts.append(field(2, field(1, locations) + field(2, weight)))
    for id in ids.values():
        parts.append(field(4, field(1, id) + field(4, field(1, id))))
        parts.append(field(5, field(1, id) + field(2, id)))
    return b"".join(parts + [field(6, text.encode()) for text in ["", "objects", *names]])


def measureme(stack, metadata="{}", own_time=0):
    """One span inside the next. The innermost takes 1 ns, and each other `own_time` more."""
    first_id, metadata_id = 100_000_003, 100_000_001
    texts = [text.encode() + b"\xff" for text in ["Work", metadata, *stack]]
    kind, metadata_at, *names = itertools.accumulate(map(len, texts[:-1]), initial=8)
    events = [struct.pack("<QQIIII", first_id + kind, first_id + name, 1, 0, 1 + i * own_time, 0)
              for i, name in enumerate(reversed(names))]
    streams = [(b"MMES", events), (b"MMSD", texts),
               (b"MMSI", [struct.pack("<QQ", metadata_id, metadata_at)])]
    pages = [b"MMPD\x09\0\0\0"]
    for tag, (magic, records) in enumerate(streams):
        stream = magic + b"\x09\0\0\0" + b"".join(records)
        for start in range(0, len(stream), MIB // 4):
            page = stream[start:start + MIB // 4]
            pages.append(struct.pack("<BI", tag, len(page)) + page)
    return b"".join(pages)
