"""The options that filter and rearrange stacks."""

import base64
import gzip
import re
import zlib
from pathlib import Path

import pytest
from harness import parse_folded, run
from samples import MILLISECOND, SHOP

LEX = "shop;main;load;parse;parse;lex"
HASH = "clerk-1;run;serve;hash"
SAUCE = "clerk-1;run;serve;secret_sauce"
PARSE = "clerk-2;run;parse"

ON_ANY_INPUT = [
    ("--focus ^parse$", {LEX: 4, PARSE: 1}),
    ("--focus lex --focus hash", {LEX: 4, HASH: 3}),
    ("--focus ^run --ignore sauce", {HASH: 3, PARSE: 1}),
    ("--root-at ^parse", {"parse;parse;lex": 4, "parse": 1}),
    ("--base parse", {"parse;lex": 4, "parse": 1}),
    ("--skip-after serve --ignore lex", {"serve;hash": 3, "serve;secret_sauce": 2, PARSE: 1}),
    ("--hide serve|hash|sauce --thread clerk-1", {"clerk-1;run": 5}),
    ("--focus lex --fold-recursion", {"shop;main;load;parse;lex": 4}),
    ("--focus lex --reverse", {"lex;parse;parse;load;main;shop": 4}),
    (r"--rename (\w+)-\d=$1s --focus clerks --hide ^[^c]", {"clerks": 6}),
    ("--hide lex --focus lex", {"shop;main;load;parse;parse": 4}),
    ("--rename load=parse --fold-recursion --thread shop", {"shop;main;parse;lex": 4}),
]

ON_RECORDINGS = [
    ("--thread clerk-2 --group-by none", {"run;parse": 1}),
    ("--thread 12", {SAUCE: 2}),
    ("--thread 20 --group-by process", {"clerk-2-20;run;parse": 1}),
    ("--focus hash --group-by thread", {"clerk-1-10/11;run;serve;hash": 3}),
    ("--no-inline --thread 11", {"clerk-1;run;serve": 3}),
    ("--time 2ms..0.005", {LEX: 2, HASH: 1}),
    ("--time 8ms..", {SAUCE: 1, PARSE: 1}),
    ("--time ..1ms", {LEX: 1}),
]


def fold(text, *options, status=0):
    return run("cflame-collapse", *options, input=text, status=status)


def milliseconds(result):
    stacks = parse_folded(result.stdout)
    return {";".join(stack): weight / MILLISECOND for stack, weight in stacks.items()}


def saved(*options):
    return run("cflame-render", *options, input=SHOP).stdout


@pytest.mark.parametrize("options, expected", ON_ANY_INPUT)
def test_shaping_is_the_same_on_any_input(options, expected):
    for text in SHOP, fold(SHOP).stdout, saved():
        assert milliseconds(fold(text, *options.split())) == expected


@pytest.mark.parametrize("options, expected", ON_RECORDINGS)
def test_threads_inlining_and_time(options, expected):
    for text in SHOP, saved("--flamechart", "--group-by", "thread"):
        assert milliseconds(fold(text, *options.split())) == expected


@pytest.mark.parametrize(
    "options, status, words",
    [
        ("--time 1..2", 2, "does not say when"),
        ("--group-by process", 0, "--group-by has no effect"),
        ("--group-by none", 0, "--group-by has no effect"),
        ("--no-inline", 0, "--no-inline has no effect"),
        ("--lines", 0, "--lines has no effect"),
        ("--thread shop", 0, "first frame"),
        ("--thread 12", 2, "has no ids; there are: clerk-1, clerk-2, shop"),
        ("--focus absent", 2, "no frame matches 'absent'"),
        ("--focus ab(c", 2, "position 4"),
        ("--rename lex", 2, "PATTERN=TEXT"),
        ("--rename lex=$2", 2, "--rename"),
        ("--time 5..2", 2, "does not end after"),
        ("--stacks", 2, "--format text"),
    ],
)
def test_what_cannot_be_done_is_explained(options, status, words):
    assert words in fold(fold(SHOP).stdout, *options.split(), status=status).stderr


def test_grouping_by_ids_that_were_not_saved_is_explained():
    assert "lacks these ids" in fold(saved(), "--group-by", "process").stderr
    assert fold(SHOP, "--group-by", "process").stderr == ""


def test_a_window_past_the_end_says_how_long_the_profile_is():
    assert "span only 9.00 ms" in fold(SHOP, "--time", "5..", status=2).stderr


def test_output_says_how_much_is_left():
    result = run("cflame-render", "--focus", "lex", "-o", "a.svg", "-o", "a.txt", input=SHOP)
    assert "left 40.0% of the profile: 4.00 ms of 10.0 ms" in result.stderr
    assert "40.0% of 10.0 ms" in Path("a.txt").read_text()
    assert "6.00 ms filtered out" in Path("a.svg").read_text()
    assert "4 samples of 10 samples" in fold(SHOP, "--focus=lex", "--weight=samples").stderr


def test_a_filtered_graph_is_still_a_part_when_weighed_by_samples():
    result = fold(saved("--focus=lex"), "--weight=samples", "--format=text")
    assert "40.0% of 10 samples" in result.stdout


def everything_in(path):
    content = Path(path).read_bytes()
    if path.endswith(".gz"):
        return gzip.decompress(content)
    if path.endswith((".svg", ".html")):
        block = re.search(rb"[A-Za-z0-9+/=\n]{200,}", content)
        return content + zlib.decompress(base64.b64decode(block[0]))
    return content


@pytest.mark.parametrize(
    "options",
    ["--ignore clerk-1", "--thread shop", "--time ..4ms", "--root-at ^parse",
     "--hide sauce|clerk", "--rename secret_sauce|clerk-1=x"],
)
def test_what_is_removed_is_in_no_output(options):
    suffixes = "svg html folded txt md json pb.gz speedscope.json trace.json".split()
    outputs = [f"--output=a.{suffix}" for suffix in suffixes]
    run("cflame-render", "--flamechart", *options.split(), *outputs, input=SHOP)
    for suffix in suffixes:
        content = everything_in(f"a.{suffix}")
        assert b"lex" in content
        assert b"secret_sauce" not in content and b"clerk-1" not in content, suffix


def test_both_columns_of_a_differential_are_shaped():
    result = fold("a;b;c 1 2\na;d 3 0\na;x;c 0 5\n", "--ignore=d", "--hide=b|x", "--reverse")
    assert result.stdout == "c;a 1 7\n"
    assert "25.0% of the baseline" in result.stderr


def test_a_graph_saved_reversed_is_still_shaped_by_callers():
    options = "--root-at", "^serve", "--reverse"
    assert milliseconds(fold(saved("--reverse"), *options)) == {
        "serve;hash": 3,
        "serve;secret_sauce": 2,
    }


def test_names_need_not_be_utf8_and_renaming_cannot_split_a_frame():
    assert fold(b"caf\xe9;na\xc3\xafve 1\n", "--rename", "a.v=;\n").stdout.count(b";") == 1
    assert fold(b"caf\xe9;x 1\ny 2\n", "--focus", "^caf").stdout == b"caf\xe9;x 1\n"


@pytest.mark.parametrize("names", [["a" * 60 + "!"], [f"{'a' * 20}!{i}" for i in range(200_000)]],
                         ids=["on one name", "a little on every name"])
def test_a_catastrophic_pattern_ends_with_a_message(names):
    text = "".join(f"main;{name} 1\n" for name in names)
    assert "backtracks too much" in fold(text, "--focus", "(a+)+$", status=2).stderr
