"""cflame-diff on inputs whose differences are known."""

import json
import os
import re
from pathlib import Path

import pytest
from harness import run
from samples import MILLISECOND, perf_text


def write(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)
    return path


def recording(path, thread="shop 1/1", event="cpu-clock", **counts):
    samples = [(thread, f"main;{name}", count) for name, count in counts.items()]
    return write(path, perf_text(samples, event))


def runs(folder, counts, **others):
    for number, count in enumerate(counts):
        recording(f"{folder}/{number}.perf", work=count, **others)
    return folder


def compare(*arguments, status=0):
    return json.loads(run("cflame-diff", "--format=json", *arguments, status=status).stdout)


def verdicts(result, column="self"):
    return {function["name"]: function[column]["verdict"] for function in result["functions"]}


def folded(*arguments):
    return run("cflame-diff", "--format=folded", *arguments).stdout


@pytest.fixture
def versions():
    return (
        recording("old.perf", halves=400, gone=100, steady=200),
        recording("new.perf", halves=200, fresh=100, steady=200),
    )


def test_each_kind_of_change_is_named(versions):
    result = compare(*versions)
    expected = dict(halves="shrank", gone="removed", fresh="new", steady="same")
    assert verdicts(result) == expected | dict(main="same")
    assert verdicts(result, "total") == expected | dict(main="shrank")
    halves = result["functions"][0]["self"]
    assert (halves["change"], halves["percent"]) == (-200 * MILLISECOND, -50)

    text = " ".join(run("cflame-diff", *versions).stdout.split())
    assert "400 ms 200 ms -200 ms -50.0% ±20.2% shrank halves" in text
    assert "run-to-run noise is unknown" in text
    markdown = run("cflame-diff", "--format=markdown", *versions).stdout
    assert "| 100 ms | 0 | -100 ms | -100.0% | ±32.9% | removed | `gone` |" in markdown


@pytest.mark.parametrize("suffix", ["svg", "folded", "pb.gz"])
def test_any_two_inputs_line_up(versions, suffix):
    run("cflame-render", versions[0], "-o", f"old.{suffix}")
    assert folded(f"old.{suffix}", versions[1]) == folded(*versions)
    assert verdicts(compare(f"old.{suffix}", versions[1])) == verdicts(compare(*versions))


def test_suffixes_on_one_side_only_are_no_change():
    marked = write("a", "m;read;read_[k];copy_[k] 5\nm;hot_[j];small_[i] 2\n")
    plain = write("b", "m;read;read;copy 5\nm;hot;small 2\n")
    for sides in (marked, plain), (plain, marked):
        assert folded(*sides) == "m;hot;small 2 2\nm;read;read;copy 5 5\n"
        assert set(verdicts(compare(*sides), "total").values()) == {"same"}
    assert "m;read;read_[k];copy_[k] 5 5\n" in folded(marked, marked)


def test_the_picture_shows_removed_code_and_holds_both_sides(versions):
    run("cflame-diff", *versions, "-o", "diff.svg")
    assert ">gone<" in Path("diff.svg").read_text()
    assert run("cflame-collapse", "diff.svg").stdout == folded(*versions)
    again = json.loads(run("cflame-render", "--format=json", "diff.svg").stdout)
    assert again["functions"] == compare(*versions)["functions"]


@pytest.mark.parametrize("options", ["", "-n", "-n --focus=work"])
def test_a_saved_comparison_of_runs_can_be_weighed_by_samples(options):
    arguments = [*options.split(), runs("a", [10, 11], other=7), runs("b", [20, 21, 25], other=3)]
    run("cflame-diff", *arguments, "-o", "diff.svg")
    saved = run("cflame-collapse", "--weight=samples", "diff.svg").stdout
    assert saved == folded("--weight=samples", *arguments)


def test_pprof_gets_no_sums_of_samples_beside_the_means():
    run("cflame-diff", runs("a", [10, 12]), runs("b", [20, 22]), "-o", "diff.pb.gz")
    result = run("cflame-collapse", "--weight=samples", "diff.pb.gz")
    assert result.stdout == "shop;main;work 11000000 21000000\n"
    assert "no sample counts" in result.stderr


def looks(path):
    """The fills in each box of a picture: its own, and then that of its bar if it has one."""
    boxes = re.findall(r"<g><title>(\w+) .*?</title>(.*)", Path(path).read_text())
    return {name: re.findall(r'fill="(#\w+)"', shapes) for name, shapes in boxes}


def test_the_picture_colours_only_what_the_report_calls_a_change():
    before = recording("a", steady=200, wobbles=200, doubles=200)
    after = recording("b", steady=200, wobbles=230, doubles=400)
    assert verdicts(compare(before, after))["wobbles"] == "noise"
    run("cflame-diff", before, after, "-o", "diff.svg")
    run("cflame-render", "diff.svg", "-o", "again.svg")
    for picture in looks("diff.svg"), looks("again.svg"):
        assert picture["wobbles"] == picture["steady"]
        assert len(picture["doubles"]) == 2 and picture["doubles"][0] != picture["steady"][0]


@pytest.mark.parametrize("spread, is_coloured", [(1, True), (300, False)])
def test_the_picture_takes_the_noise_between_runs(spread, is_coloured):
    for side, mean in ("a", 1000), ("b", 1200):
        for step in -1, 0, 1:
            write(f"{side}/run{step}", f"m;work {mean + step * spread}\nm;steady 500\n")
    run("cflame-diff", "a", "b", "-o", "diff.svg")
    assert (looks("diff.svg")["work"] != looks("diff.svg")["steady"]) == is_coloured


def test_open_shows_the_picture_and_never_replaces_an_input(versions):
    def opened(command, *arguments):
        run(command, "--open", *arguments, env={**os.environ, "BROWSER": "./browser"})
        return Path(Path("shown").read_text()).name

    os.mkfifo("shown")
    Path(write("browser", '#!/bin/sh\nprintf %s "$1" > shown &\n')).chmod(0o755)
    assert opened("cflame-diff", *versions) == "diff.svg"
    assert opened("cflame-render", versions[0]) == "flamegraph.svg"
    whole = Path("flamegraph.svg").read_text()
    assert opened("cflame-render", "--focus=gone", "flamegraph.svg") == "flamegraph_1.svg"
    assert Path("flamegraph.svg").read_text() == whole


def test_two_column_text_with_the_flags_of_difffolded():
    before = write("a.folded", "m;f 0x1f 20\nm;f 0xA0 10\nm;tiny 1\nm;z 269\n")
    after = write("b.folded", "m;f 0x2b 50\nm;g 50\n")
    assert folded("-s", before, after) == "m;f 0x... 30 50\nm;g 0 50\nm;tiny 1 0\nm;z 269 0\n"
    assert folded("-ns", before, after) == (
        "m;f 0x... 10 50\nm;g 0 50\nm;tiny 0.333 0\nm;z 89.667 0\n"
    )


def test_scaled_output_does_not_depend_on_the_order_of_the_input():
    lines = [f"m;f{number % 7};g{number} 1\n" for number in range(300)]
    after = write("c", "m 100\n")
    forward, backward = write("a", "".join(lines)), write("b", "".join(reversed(lines)))
    assert folded("-n", forward, after) == folded("-n", backward, after)


def test_programs_with_different_names_share_a_root():
    before, after = recording("a", "old 1/1", work=1), recording("b", "new 2/2", work=2)
    assert folded("--weight=samples", before, after) == "new;main;work 1 2\n"


def test_a_directory_stands_for_the_mean_of_its_runs():
    before, after = runs("a", [10, 11]), runs("b", [20, 21, 25])
    write("a/.hidden", "not a profile")
    assert folded("--weight=samples", before, after) == "shop;main;work 10.5 22\n"
    result = compare(before, after)
    assert (result["before"]["runs"], result["after"]["runs"]) == (2, 3)
    assert result["noise_model"] == "between_runs"


@pytest.mark.parametrize(
    "before, after, status",
    [
        ([100, 101, 99, 100, 100], [120, 121, 119, 120, 120], 1),
        ([100, 101, 99, 100, 100], [104, 105, 103, 104, 104], 0),  # beyond only the noise
        ([100, 130, 70, 115, 85], [120, 150, 90, 135, 105], 0),  # beyond only the limit
        ([100, 100], [105, 105], 0),  # just at the limit
        ([120, 121, 119, 120, 120], [100, 101, 99, 100, 100], 0),
        ([100, 101, 99, 100, 100], [120], 1),
        ([100], [120], 0),  # too few samples to tell
        ([1000], [1200], 1),
        ([3, 3], [4, 4], 0),  # runs agree only because samples come whole
        ([10, 10, 10], [11], 0),
        ([3, 3], [9, 9], 1),
    ],
)
def test_the_gate_needs_growth_beyond_both_limit_and_noise(before, after, status):
    result = compare("--fail-over", "5%", runs("a", before), runs("b", after), status=status)
    assert result["gate"]["responsible"] == ["work"] * status


def test_steady_runs_show_a_hot_function_grow_but_not_a_rare_one():
    before = runs("a", [160, 161, 159, 160, 162], rare=1)
    after = runs("b", [173, 172, 174, 173, 172], rare=2)
    result = compare("--fail-over=5%", before, after, status=1)
    assert verdicts(result) == dict(work="grew", rare="noise", main="same")


def test_a_focused_gate_names_the_culprit_whatever_the_output():
    before, after = runs("a", [50, 51], other=1000), runs("b", [80, 81], other=1000)
    run("cflame-diff", "--fail-over=5%", before, after)
    options = "--fail-over=5%", "--focus=work", "-q", "-o", "diff.svg"
    assert "work (+30.0 ms)" in run("cflame-diff", *options, before, after, status=1).stderr
    assert Path("diff.svg").exists()
    run("cflame-diff", *options, "--normalize", before, after, status=1)


def test_folded_counts_have_noise_only_if_they_are_said_to_be_samples():
    sides = write("a", "m;f 100\n"), write("b", "m;f 110\n")
    assert compare("--fail-over=5%", *sides, status=1)["noise_model"] == "unknown"
    assert compare("--fail-over=5%", "--countname=samples", *sides)["noise_model"] == "sampling"


def test_units_must_agree_and_recorders_should():
    time, cycles = recording("a", work=5), recording("b", event="cycles", work=5)
    assert "cycles with the nanoseconds" in run("cflame-diff", time, cycles, status=2).stderr
    dtrace = write("c", "\n  shop`work+0x1\n  shop`main+0x2\n    5\n")
    assert "perf and dtrace" in run("cflame-diff", "--weight=samples", time, dtrace).stderr
    assert "does not give its unit" in run("cflame-diff", time, write("d", "m;f 1\n")).stderr


@pytest.mark.parametrize(
    "arguments, words",
    [
        ("one", "give two inputs"),
        ("- -", "only one side"),
        ("one missing", "missing"),
        ("one blank", "blank: the input has no samples"),
        ("one empty", "has no files"),
        ("one two-columns", "a differential already"),
        ("--fail-over=lots one one", "not a percentage"),
        ("--fail-over=5% -n one one", "could never fail"),
        ("--fail-over=5% --focus=typo one one", "no frame matches 'typo'"),
        ("--format=trace one one", "differential"),
    ],
)
def test_trouble_is_never_taken_for_a_verdict(arguments, words):
    write("one", "m;f 1\n")
    write("two-columns", "m;f 1 2\n")
    write("blank", "")
    Path("empty").mkdir()
    assert words in run("cflame-diff", *arguments.split(), status=2).stderr
