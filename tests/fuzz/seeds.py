"""Each fuzz target's first inputs: files from tests/data, and small ones that are made here."""

import base64
import gzip
import lzma
import os
import re
import struct
import subprocess
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
BUILD = Path(os.environ.get("CFLAME_BUILD", ROOT / "build"))

# Choices, in the order that properties.c takes them. A target's own start at OWN.
WRITERS = "svg html folded text json markdown pprof speedscope trace".split()
BY_THREAD, LINES, FLAME_CHART, WALL_CLOCK, CYCLES = 2 << 4, 1 << 7, 1 << 8, 1 << 13, 2 << 18
OWN = 1 << 20

BPFTRACE = b"""Attaching 1 probe...

@[
    schedule+12
    do_syscall_64+3
,\x20
    7f12 read+4 (/lib/libc.so.6)
    main+9
, worker]: 4
@idle[sh, 12]: 3
"""
DIFFERENTIAL = b"main;parse 3 5\nmain;draw_[k] 2.5 0\nmain;[truncated] 0 1e3\n"
SWITCHES = b"""app 10/11 [000] 1.000100: 1000 cpu-clock:
\t 1234 work+0x4 (/bin/app)
  work.c:12

app 10/11 [000] 1.000200: 1 context-switches:
\t 1250 wait+0x4 (/bin/app)

app 10/11 [000] 1.000210: PERF_RECORD_SWITCH OUT preempt
app 10/11 [000] 1.000900: PERF_RECORD_SWITCH IN
app 10/11 [000] 1.001000: PERF_RECORD_LOST lost 3
"""
SYMBOLS = b"""_ZNSt6vectorIiSaIiEE9push_backERKi.llvm.12@plt
_ZN4core3fmt5write17h0123456789abcdefE
_RNvCs1234_7mycrate3foo
_D3std5stdio7writelnFZv
_$LT$T$u20$as$u20$a..B$GT$::len::h0123456789abcdef
std::map<int, a::b<c> >::operator()(int) const & [clone .cold]
Ljava/io/File;::open(I)V->Lapp/Main;::run_[i]
JS:*'spin /app/busy.js:3:1
main.(*T).Run
/lib/modules/ext4.ko.xz (deleted)
"""
PY_SPY = b"""# process 12 at 100 Hz
process 12;thread (12): MainThread;<module> (job.py:9);work (job.py:4) 37
thread (0x7F);_ZN1a1bEv (a.cc:3);0x7f12 (libc.so.6) 2
"""
PROGRAM = """#ifdef __cplusplus
namespace space { namespace { struct type { static void inner(volatile int *n) { *n += 3; } }; } }
#define inner [&](auto n) { space::type::inner(n); }
#else
static inline void inner(volatile int *n) { *n += 3; }
#endif
extern void outside(void);
__attribute__((noinline)) void outer(volatile int *n) { inner(n); CALL; inner(n); }
void _start(void) { for (volatile int n = 0; n < 40000000;) outer(&n); __builtin_trap(); }
"""


def chosen(choices, data):
    """A whole input."""
    return struct.pack("<I", choices) + data


def words(*numbers):
    return struct.pack(f"<{len(numbers)}Q", *numbers)


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


def compiled(folder, *flags, language="c"):
    """A small executable, without libc."""
    flags = ("-O2", "-g", "-nostdlib", "-Wl,--build-id,-z,noseparate-code,-z,norelro", *flags)
    output_of("gcc", "-x", language, "-", *flags, "-o", "small", input=PROGRAM.encode(), cwd=folder)
    return folder / "small"


def written(*arguments):
    """What cflame-render makes of a few profiles."""
    names = "svg/kiln.perf", "cases/perf-inlined-srcline.perf", "cases/folded-fractional.folded"
    sources = [DIFFERENTIAL, *((DATA / name).read_bytes() for name in names)]
    return [output_of(BUILD / "bin/cflame-render", "-q", *arguments, input=s) for s in sources]


def with_each_writer(inputs, choices=0):
    """Each input with the defaults, and again with some writer and more detail."""
    inputs = list(inputs)
    for i in range(max(len(inputs), len(WRITERS))):
        yield chosen(choices, inputs[i % len(inputs)])
        yield chosen(choices | i % len(WRITERS) | BY_THREAD | LINES, inputs[i % len(inputs)])


def text(_folder):
    cases = [path for path in sorted(DATA.glob("cases/*-*")) if path.suffix != ".expected"]
    yield from with_each_writer(path.read_bytes() for path in cases)
    yield from with_each_writer([BPFTRACE, DIFFERENTIAL])
    yield chosen(0, (DATA / "recording/streamed.dtrace").read_bytes())
    yield chosen(WALL_CLOCK | FLAME_CHART, SWITCHES)
    yield chosen(0, gzip.compress(DIFFERENTIAL, mtime=0))
    yield chosen(0, DIFFERENTIAL.decode().encode("utf-16"))
    yield chosen(0, b"\x28\xb5\x2f\xfd\x20\x06\x31\0\0a;b 1\n")  # zstd


def names(_folder):
    yield from with_each_writer(SYMBOLS.splitlines())
    yield from with_each_writer([PY_SPY], OWN)
    yield chosen(2 * OWN, PY_SPY)
    yield chosen(3 * OWN, b"main\ttitle=<start>\thref=https://example.org/\tclass=a\ttarget=_top\n")


def perf_record(kind, body, misc=2):
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def perf_stream():
    """A process that runs generated code, forks, sleeps in the kernel and loses samples."""
    fields, flags = 0x127, 1 << 18 | 1 << 26  # IP, TID, TIME, CHAIN, PERIOD; ids on all, switches
    kernel, user, start = 2**64 - 128, 2**64 - 512, 0xFFFFFFFF81000000

    def task(pid):
        return struct.pack("<II", pid, pid)

    def other(kind, time, body, misc=2):
        return perf_record(kind, body + bytes(-len(body) % 8) + task(10) + words(time), misc)

    def sample(time, pid, *chain):
        return perf_record(9, words(chain[1]) + task(pid) + words(time, 5, len(chain), *chain))

    return [
        b"PERFILE2" + words(16),
        perf_record(64, struct.pack("<II5Q", 1, 128, 0, 5, fields, 0, flags).ljust(136, b"\0")),
        other(1, 0, task(0) + words(start, 4096, start) + b"[kernel.kallsyms]_text\0", 1),
        other(3, 10, task(10) + b"app\0", 1 << 13),
        other(1, 20, task(10) + words(0x7000, 4096, 0) + b"//anon\0"),
        other(1, 20, task(10) + words(0x9000, 8192, 0) + b"/tmp/fixture/chain\0"),
        sample(30, 10, user, 0x7010, 0x7110),
        other(7, 40, struct.pack("<4IQ", 11, 10, 11, 10, 40)),
        perf_record(68, b""),
        sample(1050, 11, kernel, start + 0x110, user, 0x7010),
        other(14, 1060, b"", 1 << 13),
        other(14, 1900, b""),
        other(2, 2000, words(0, 3)),
        other(22, 2000, words(1, 1, 0x7010)),
        other(4, 2100, struct.pack("<4IQ", 10, 1, 10, 1, 2100)),
    ]


def perf(folder):
    for way in range(4):
        yield chosen(way * OWN, b"".join(perf_stream()))
        yield chosen(way * OWN | WALL_CLOCK | FLAME_CHART, b"".join(perf_stream()))
        yield chosen(way * OWN | way, (DATA / "sampler/aarch64.perf").read_bytes())
    program = compiled(folder, "-static", "-DCALL=")
    record = "perf record -q --no-bpf-event --no-buildid-cache -e cpu-clock:u -F 200".split()
    for flags in "-g --switch-events", "--call-graph dwarf,64 -k mono", "-z -e page-faults:u -d":
        for output in "-", folder / "perf.data":
            # The program ends by a signal, and so perf does too.
            command = [*record, *flags.split(), "-o", output, program]
            stream = subprocess.run(command, capture_output=True, cwd=folder).stdout
            yield chosen(0, stream or output.read_bytes())
    yield chosen(0, gzip.compress((folder / "perf.data").read_bytes(), mtime=0))


def texts_in(pairs):
    while pairs:
        size, start = (pairs[0], 1) if pairs[0] < 128 else (pairs[0] - 128 + 128 * pairs[1], 2)
        yield pairs[start:][:size]
        pairs = pairs[start:][size:]


def separated(block):
    """A data block in the form that add_block() takes, less the sections that only viewers read."""
    texts = list(texts_in(block))
    sections = dict(zip(texts[::2], texts[1::2]))
    facts = b"\n".join(texts_in(sections.pop(b"facts")))
    kept = [pair for pair in sections.items() if pair[1] and not pair[0].startswith(b"view")]
    return b"\xfe".join([facts, *map(b"\xfe".join, kept)])


def svg(_folder):
    saved = [path.read_bytes() for path in sorted(DATA.glob("svg/*.svg"))]
    yield from (chosen(OWN, graph) for graph in saved)
    graphs = saved + written("--lines") + written("--flamechart", "--group-by", "thread")[1:]
    parts = [re.search(rb"<part>([\w+/=]+)</part>", graph)[1] for graph in graphs]
    blocks = [zlib.decompress(base64.b64decode(part)) for part in parts]
    yield from (chosen(2 * OWN, block) for block in blocks)
    yield from with_each_writer(map(separated, blocks))
    for writer in range(len(WRITERS)):
        yield chosen(writer | FLAME_CHART | BY_THREAD, separated(blocks[-3]))


def pprof(_folder):
    packed = written("--format", "pprof")
    yield chosen(0, packed[0])
    yield from with_each_writer(map(gzip.decompress, packed))


def measureme_file(label=b"parse\x1emain.c"):
    """Two spans, one inside the other, an instant and an integer. String 5 is `label`."""
    metadata = b'{"start_time": 9, "process_id": 7, "cmd": "app", "counter": {"name": "wall-time"}}'
    texts = [b"cycles", b"\xfe" + words(5) + b" all", metadata, label]
    at = [8 + sum(len(text) + 1 for text in texts[:i]) for i in range(len(texts))]
    kind, outer = 100000003 + at[0], 100000003 + at[1]

    def event(name, start, end):
        return struct.pack("<QQIIIHH", kind, name, 1, start, end & 0xFFFFFFFF, end >> 32, 0)

    events = [(5, 20, 50), (outer, 10, 90), (5, 60, 2**48 - 1), (5, 4, 2**48 - 2)]
    streams = {
        b"MMES": b"".join(event(*fields) for fields in events),
        b"MMSD": b"".join(text + b"\xff" for text in texts),
        b"MMSI": words(5, at[3], 100000001, at[2]),
    }
    return b"MMPD\x09\0\0\0" + b"".join(
        struct.pack("<BI4sI", tag, 8 + len(body), magic, 9) + body
        for tag, (magic, body) in enumerate(streams.items())
    )


def measureme(_folder):
    yield from with_each_writer([measureme_file()])
    yield chosen(CYCLES, measureme_file())
    yield from (chosen(0, path.read_bytes()) for path in sorted(DATA.glob("measureme/*")))


def jitdump():
    """A function is loaded, moved, and replaced by another."""

    def record(kind, time, *fields, name=b""):
        body = struct.pack("<II", 7, 7) + words(*fields) + name
        return struct.pack("<IIQ", kind, 16 + len(body), time) + body

    return (
        struct.pack("<6IQQ", 0x4A695444, 1, 40, 62, 0, 7, 1, 0)
        + record(0, 2, 0x7000, 0x7000, 64, 1, name=b"first\0\0\0")
        + record(1, 3, 0x8000, 0x7000, 0x8000, 64, 1)
        + record(0, 20, 0x7000, 0x7000, 32, 2, name=b"second\0\0")
    )


def lists(_folder):
    yield chosen(0, (DATA / "fuzz/root/tmp/perf-10.map").read_bytes() + b"0x7080 0x100 over\n")
    yield from (chosen(kind | 1 << 10, jitdump()) for kind in (1, 2))
    yield chosen(3, (DATA / "fuzz/root/kallsyms").read_bytes())


def go_tables(is_old, is_newest=False):
    """One function of 32 bytes, in whose second half another is inlined."""
    function_names, files = b"\0main.outer\0main.inner\0", b"main.go\0"
    values = b"\0" + b"\x22\x20\0" + b"\x02\x20\0" + b"\x10\x10\x04\x10\0" + b"\0\x10\x02\x10\0"
    function = struct.pack("<9I", 0, 1, 0, 0, 1, 4, 7, 3, 0) + bytes(4 * (not is_old))
    function += struct.pack("<4B7I", 0, 0, 0, 4, 0, 0, 12, 0, 0, 0, 0)
    parts = [function_names, bytes(4), files, values, struct.pack("<4I", 0, 16, 32, 0) + function]
    offsets = [72 + sum(map(len, parts[:i])) for i in range(6)]
    call = bytes(12 if is_old else 4) + struct.pack("<III", 12, 0, 0)
    module = [0x1100, 0x1100 + 72] + [0] * 42
    data = 0x1100 + offsets.pop()
    module[22], module[38 if is_old else 43 if is_newest else 40] = 0x1000, data
    if is_newest:
        module[13], module[19], module[40] = 0x1100 + offsets[-1], data + len(call), 0x1100
    header = bytes([0xF1 - is_old, 255, 255, 255, 0, 0, 1, 8]) + words(1, 1, 0, *offsets)
    return header + b"".join(parts) + call + words(*module)


def go(_folder):
    yield from (chosen(choices, go_tables(old)) for choices in (0, 4, 7) for old in (0, 1))
    yield chosen(4, go_tables(False, is_newest=True))


def elf(folder):
    yield chosen(0, (DATA / "sampler/chain").read_bytes())
    shared = "-shared -fPIC -DCALL=outside() -Wl,-soname,libsmall.so"
    for flags in (
        shared,
        f"{shared} -gdwarf-4 -gz -fcf-protection -Wl,-z,ibtplt",
        f"{shared} -s",
        "-static -DCALL= -fno-asynchronous-unwind-tables -ffunction-sections -flto",
    ):
        yield chosen(1, compiled(folder, *flags.split()).read_bytes())
    program = compiled(folder, *shared.split(), language="c++")
    yield chosen(0, program.read_bytes())

    # Stripped as Fedora does it, with the symbols in a compressed file inside.
    output_of("objcopy", "--strip-debug", program, folder / "symbols")
    (folder / "symbols.xz").write_bytes(lzma.compress((folder / "symbols").read_bytes(), preset=0))
    extras = "--add-section=.gnu_debugdata=symbols.xz", "--add-gnu-debuglink=symbols"
    output_of("objcopy", "--strip-all", *extras, program, cwd=folder)
    yield chosen(0, program.read_bytes())


def unwind_input(common, functions, registers, stack):
    """`functions` are pairs of code and call frame instructions; the first is running."""
    pieces = [common, *(piece for function in functions for piece in function)]
    rules = bytes([len(functions)]) + b"".join(bytes([len(piece)]) + piece for piece in pieces)
    known = struct.pack("<BI", 0, sum(1 << number for number in registers))
    return rules + known + words(*(registers[number] for number in sorted(registers)), *stack)


def unwind_x86_64():
    """By offsets, by the expression of a stub in the PLT, by the frame pointer, and the root."""
    stub = b"\x0f\x0c\x77\x88\x00\x80\x00\x3f\x1a\x3b\x2a\x33\x24\x22"
    functions = [(b"", b"\x0e\x10\0\x86\x02"), (b"", stub), (b"\x55", b""), (b"", b"\x07\x10")]
    functions.append((b"\x48\xc7\xc0\x0f\0\0\0\x0f\x05", b""))  # the return from a signal
    stack = [0x7018, 0x1011, 0x1021, 0, 0x1031] + [0x1041] * 24
    return unwind_input(b"\x0c\x07\x08\0\x90\x01", functions, {6: 0}, stack)


def unwind_aarch64():
    """By the link register, by offsets, and the root."""
    functions = [(b"", b"\0"), (b"", b"\x0e\x10\0\x9d\x02\x9e\x01"), (b"", b"\x07\x1e")]
    functions.append((b"\x68\x11\x80\xd2\x01\0\0\xd4", b""))  # the return from a signal
    stack = [0, 0x1021] + [0x1031] * 80
    return unwind_input(b"\x0c\x1f\x00", functions, {29: 0x7000, 30: 0x1011}, stack)


def unwind(_folder):
    yield from (chosen(0, unwind_x86_64()), chosen(1, unwind_aarch64()))


# Each takes a folder to work in, and yields inputs.
TARGETS = {
    make.__name__: make
    for make in (text, names, perf, svg, pprof, measureme, lists, go, elf, unwind)
}


def write(target, folder):
    """Puts the target's seeds in `folder`/seeds, and returns their paths."""
    (folder / "seeds").mkdir(parents=True, exist_ok=True)
    seeds = dict.fromkeys(TARGETS[target](folder))
    paths = [folder / "seeds" / str(number) for number in range(len(seeds))]
    for path, seed in zip(paths, seeds):
        path.write_bytes(seed)
    return paths
