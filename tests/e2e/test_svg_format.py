"""Version 1 of the data block, written and read from docs/svg-format.md alone."""

import base64
import re
import zlib

import pytest
from harness import DATA, run

FACTS = {
    **dict(command="kiln", event="cpu-clock", recorder="perf", partial="the disk filled"),
    **dict(unit="nanoseconds", scale=1, has_samples=1, wall_clock=1, reversed=1, spans=1),
    **dict(frequency=997, start=2**63, duration=5, lost=1, unnamed=2, checked=30),
    **dict(cut_stack_copy=3, cut_no_rule=4, cut_no_module=5, cut_chain_limit=6, cut_no_stack=7),
    **dict(cpu_time=8, off_cpu=9, filtered=10),
}


def numbers(*values):
    out = bytearray()
    for value in values:
        while value > 127:
            out.append(value & 127 | 128)
            value >>= 7
        out.append(value)
    return bytes(out)


def texts(*values):
    encoded = [value if isinstance(value, bytes) else str(value).encode() for value in values]
    return b"".join(numbers(len(value)) + value for value in encoded)


def pairs(named):
    return b"".join(texts(name, value) for name, value in named.items())


def read_pairs(data):
    found = []
    while data:
        digits = re.match(rb"[\x80-\xff]*[\0-\x7f]", data)[0]
        start = len(digits)
        end = start + sum((byte & 127) << 7 * i for i, byte in enumerate(digits))
        found.append(data[start:end])
        data = data[end:]
    return {name.decode(): value for name, value in zip(found[::2], found[1::2])}


def graph_of(sections):
    block = pairs(sections)
    packed = [base64.b64encode(zlib.compress(half)).decode() for half in (block[:9], block[9:])]
    return (
        f'<metadata class="cflame-profile" data-version="1" data-size="{len(block)}">'
        f"<part>{packed[0]}</part><part>{packed[1]}</part></metadata>"
    )


def block_of(graph):
    parts = re.findall("<part>(.*?)</part>", graph)
    return b"".join(zlib.decompress(base64.b64decode(part)) for part in parts)


SECTIONS = {
    "facts": pairs(FACTS),
    "strings": texts("a", "/bin/kiln", "c0ffee", "b", "c"),
    "modules": numbers(2, 3),
    "frames": numbers(*(1, 1, 0, 0, 0, 0, 0), *(4, 0, 0, 0, 0, 2, 1), *(5, 1, 0, 0, 0, 1, 2)),
    "tree.climbs": numbers(0, 0, 1),
    "tree.frames": numbers(1, 2, 3),
    "tree.weights": numbers(1000, 0, 0, 3, 200),
    "tree.samples": numbers(2, 0, 0, 1, 14),
}


def test_a_block_made_from_the_description_is_read_and_saved_again_as_it_was():
    graph = graph_of(SECTIONS)
    assert run("cflame-collapse", input=graph).stdout == "a;b_[k] 300\na;c 20000\n"
    saved = read_pairs(block_of(run("cflame-render", "--no-javascript", input=graph).stdout))
    assert read_pairs(saved["facts"]) == read_pairs(SECTIONS["facts"])
    assert saved | {"facts": SECTIONS["facts"]} == SECTIONS


@pytest.mark.parametrize("section", [name for name in SECTIONS if name.startswith("tree.")])
def test_a_column_with_a_number_too_many_is_refused(section):
    graph = graph_of(SECTIONS | {section: SECTIONS[section] + numbers(1)})
    assert "damaged" in run("cflame-collapse", input=graph, status=2).stderr


def test_source_files_are_saved_only_when_asked_for():
    def saved(*options):
        run("cflame-render", DATA / "svg" / "kiln.perf", "-o", "a.svg", *options)
        with open("a.svg") as file:
            return block_of(file.read())

    assert b"oven.c" in saved("--lines")
    assert b"oven.c" not in saved()
    alone = run("cflame-collapse", "a.svg").stdout
    assert b"oven.c" not in saved("-o", "a.pb.gz")
    assert run("cflame-collapse", "a.svg").stdout == alone
