"""Each stated limit from both sides, with little memory, stack and CPU time."""

import base64
import gzip
import json
import re
import zlib
from pathlib import Path

import pytest

from extremes import (
    MIB, MOST_FRAMES, MOST_WEIGHT, bpftrace, capped, distinct, dtrace, field, folded,
    measureme, perf, pprof, varint,
)
from harness import SANITIZED, parse_folded
from samples import OUTPUTS, each_output, zstd
from tmux import tmux  # noqa: F401 (a fixture)

TEXT_FORMS = [folded, perf, dtrace, bpftrace]
DEEP = distinct(MOST_FRAMES)

in_usual_time = pytest.mark.skipif(SANITIZED, reason="it is slow, and says only that caps hold")


def read(data, *options, **keywords):
    result = capped("cflame-collapse", "--group-by", "none", *options, input=data, **keywords)
    return parse_folded(result.stdout.decode().replace("kiln`", ""))


def refusal(data, *options, command="cflame-collapse", **keywords):
    result = capped(command, *options, input=data, status=2, **keywords)
    assert not result.stdout
    return result.stderr.decode()


def total(path):
    return json.loads(capped("cflame-render", "--format", "json", path).stdout)["total"]


def saved(data, name="input"):
    Path(name).write_bytes(data)
    return name


@pytest.mark.parametrize("form", [*TEXT_FORMS, pprof])
def test_depth_in_readers(form):
    assert read(form([(["a"], 1), (DEEP, 3)])) == {("a",): 1, tuple(DEEP): 3}
    assert "limit of 65,535 frames" in refusal(form([(["a"], 1), (["main", *DEEP], 3)]))


def test_depth_of_spans():
    assert total(saved(measureme(DEEP, own_time=1))) == MOST_FRAMES
    assert "limit of 65,535 frames" in refusal(measureme(["main", *DEEP]))


@pytest.mark.parametrize("stack", [DEEP, ["f"] * MOST_FRAMES], ids=["distinct", "recursive"])
def test_depth_in_writers(stack):
    capped("cflame-render", saved(folded([(stack, 3)])), *each_output())
    for name in ("out.svg", "out.html", "out.folded", "out.pb.gz"):
        assert read(Path(name).read_bytes()) == {tuple(stack): 3}
    assert len(json.loads(Path("out.speedscope.json").read_text())["profiles"][0]["samples"][0]) \
        == Path("out.trace.json").read_text().count('"ph":"X"') == MOST_FRAMES


def test_a_graph_has_room_for_the_thread_as_well():
    graph = capped("cflame-render", input=perf([(DEEP, 3)])).stdout
    assert capped("cflame-collapse", input=graph).stdout == folded([(["kiln", *DEEP], 3)])


@pytest.mark.parametrize(
    "options, stack",
    [
        (["--reverse"], DEEP[::-1]),
        (["--focus", "^f65534$"], DEEP),
        (["--ignore", "^other$"], DEEP),
        (["--hide", "[02468]$"], DEEP[1::2]),
        (["--root-at", "^f7"], DEEP[7:]),
        (["--base", "f9"], DEEP[9:]),
        (["--rename", r"\d+=", "--fold-recursion"], ["f"]),
    ],
    ids=lambda value: value[0],
)
def test_depth_in_shaping(options, stack):
    assert read(folded([(DEEP, 3)]), *options) == {tuple(stack): 3}


def test_depth_in_comparing():
    before, after = saved(folded([(DEEP, 3)]), "before"), saved(folded([(DEEP, 5)]), "after")
    capped("cflame-diff", before, after, *each_output(["out.svg", "out.txt", "out.folded"]))
    assert Path("out.folded").read_bytes() == folded([(DEEP, "3 5")])


@in_usual_time
def test_weight_at_every_level_takes_no_quadratic_time():
    """Folded text, pprof and speedscope are left out: they spell out each of the stacks."""
    outputs = ["out.svg", "out.txt", "out.json", "out.trace.json"]
    capped("cflame-render", saved(measureme(DEEP, own_time=1)), *each_output(outputs),
           "--callers", "^f3000$")
    capped("cflame-diff", "out.svg", "out.svg")


@in_usual_time
@pytest.mark.parametrize(
    "data, keys",
    [(lambda: folded([(DEEP, 3)]), ["Tab"] * 4), (lambda: measureme(DEEP, own_time=1), [])],
    ids=["every view", "weight at every level"],
)
def test_depth_in_the_terminal(tmux, data, keys):  # noqa: F811
    limits = "ulimit -s 512 -d 1000000 -t 10"
    tmux.start(f"{limits}; exec cflame-view --nthreads 1 {saved(data())}")
    tmux.expect("f1")
    tmux.keys("/", "^f65000$", "Enter", "n", "Enter")
    tmux.expect("f65001")
    tmux.keys(*keys)
    tmux.quit()


def test_deep_metadata_is_passed_over():
    assert read(measureme(["a"], metadata="[" * 200_000 + "]" * 200_000)) == {("a",): 1}


@pytest.mark.parametrize("form", [*TEXT_FORMS, pprof])
def test_weight_in_readers(form):
    halves = [(["a"], MOST_WEIGHT // 2), (["b"], MOST_WEIGHT // 2)]
    assert sum(read(form([*halves, (["c"], 1)])).values()) == MOST_WEIGHT
    assert "limit of 2^64 - 1" in refusal(form([*halves, (["c"], 2)]))
    if form is not pprof:
        assert "limit of 2^64 - 1" in refusal(form([(["a"], 1), (["b"], MOST_WEIGHT + 1)]))


def test_weight_in_writers_and_across_files():
    stacks = {("a", "b"): MOST_WEIGHT - 1, ("a", "c"): 1}
    heavy = saved(folded(stacks.items()))
    result = capped("cflame-render", heavy, *each_output(), status=2)
    assert re.fullmatch(rb".*out\.pb\.gz: .*pprof's limit of 2\^63 - 1\n", result.stderr)
    assert {path.name for path in Path().glob("out.*")} == set(OUTPUTS) - {"out.pb.gz"}
    assert read(Path("out.svg").read_bytes()) == stacks and total("out.html") == MOST_WEIGHT
    assert f"{MOST_WEIGHT:,}" in Path("out.txt").read_text()
    assert read(folded(stacks.items()), "--hide", "b|c") == {("a",): MOST_WEIGHT}
    assert "limit of 2^64 - 1" in refusal(b"a 1\n", "out.svg", "-")


def test_weight_in_comparing():
    light, heavy = saved(b"a 1\n", "light"), saved(folded([(["a"], MOST_WEIGHT)]))
    columns = capped("cflame-diff", light, heavy, "--format", "folded").stdout
    assert columns == f"a 1 {MOST_WEIGHT}\n".encode()
    scaled = capped("cflame-diff", "--normalize", light, heavy, "--format", "folded").stdout
    assert scaled == f"a {MOST_WEIGHT} {MOST_WEIGHT}\n".encode()


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_the_longest_line(form):
    frame = next(line for line in form([(["?"], 1)]).splitlines() if b"?" in line)
    name = "a" * (16 * MIB - len(frame) + 1)
    assert read(form([(["b"], 1), ([name], 1)])) == {("b",): 1, (name,): 1}
    assert "limit of 16 MiB" in refusal(form([(["b"], 1), ([name + "a"], 1)]))


@pytest.mark.parametrize("pack", [gzip.compress, zstd])
@pytest.mark.parametrize(
    "start, repeated, limit",
    [
        (folded([(["a"], 1)]), b"a", "16 MiB"),
        (bpftrace([(["a"], 1)]), b"a", "16 MiB"),
        (perf([(["a"], 1)]).rstrip(), b"\n\t1 f (/x)", "65,535 frames"),
        (dtrace([(["a"], 1)]), b"  kiln`f+0x1\n", "65,535 frames"),
        (bpftrace([(["a"], 1)]) + b"@[\n", b"    f+1\n", "65,535 frames"),
    ],
    ids=["folded line", "bpftrace line", "perf stack", "dtrace stack", "bpftrace stack"],
)
def test_a_bomb_of_text_is_refused_early(pack, start, repeated, limit):
    bomb = pack(start) + pack(repeated * (4 * MIB // len(repeated))) * 1024
    assert f"limit of {limit}" in refusal(bomb)


@in_usual_time
def test_the_largest_pprof_file():
    start = pprof([(["a"], 1)])

    def padded_to(size):
        """With fields that pprof does not define, each of 1 MiB but the last."""
        whole, rest = divmod(size - len(start), MIB)
        filler = [gzip.compress(field(99, bytes(size - 5)), 1) for size in (MIB, rest)]
        return gzip.compress(start) + filler[0] * whole + filler[1]

    assert read(padded_to(256 * MIB), megabytes=2048) == {("a",): 1}
    assert "limit of 256 MiB" in refusal(padded_to(256 * MIB + 1), megabytes=640)


@in_usual_time
def test_the_largest_data_block():
    graph = capped("cflame-render", input=b"a 1\n").stdout
    size = int(re.search(rb'data-size="(\d+)"', graph)[1])

    def padded_to(wanted):
        """With a section of an unknown name."""
        whole, rest = divmod(wanted - size - 6, MIB)
        head = b"\1?" + varint(whole * MIB + rest) + bytes(rest)
        first, other = (b"<part>%s</part>" % base64.b64encode(zlib.compress(part))
                        for part in (head, bytes(MIB)))
        return (graph.replace(b'data-size="%d"' % size, b'data-size="%d"' % wanted)
                .replace(b"</metadata>", first + other * whole + b"</metadata>", 1))

    assert read(padded_to(256 * MIB), megabytes=320) == {("a",): 1}
    assert "limit of 256 MiB" in refusal(padded_to(256 * MIB + 1), megabytes=32)
    understated = padded_to(256 * MIB).replace(b'data-size="%d"' % (256 * MIB), b'data-size="999"')
    assert "damaged" in refusal(understated, megabytes=32)
