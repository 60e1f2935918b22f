"""The main promise: an ordinary optimised program is drawn true."""

import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

from harness import parse_folded, program, run, share
from recording import in_shared_folder, with_perf

pytestmark = [with_perf, in_shared_folder]

SHARES = {"half": 50, "three_tenths": 30, "fifth": 20}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_shares_are_true_and_stacks_complete_without_frame_pointers(account, compiler):
    executable = program("known_shares.c", "-fomit-frame-pointer", compiler=compiler)
    account.record("-o", "out.svg", executable)

    folded = Path("out.folded").read_text()
    stacks = parse_folded(folded)
    for function, expected in SHARES.items():
        drawn = share(stacks, "_start", "main", "one_round", function, "spin")
        assert drawn == pytest.approx(expected, abs=3)
    assert share(stacks, "[truncated]") <= 0.5

    titles = [title.text for title in ElementTree.parse("out.svg").iterfind(".//{*}title")]
    assert any(title.startswith("three_tenths") for title in titles)
    assert run("cflame-collapse", "out.svg").stdout == folded
    assert sorted(path.name for path in Path().iterdir()) == ["out.folded", "out.svg"]
