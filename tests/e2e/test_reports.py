"""The text, Markdown and JSON reports on one profile."""

import json

import pytest
from harness import run
from samples import MILLISECOND, SHOP, perf_text


def report(format, *options, text=SHOP):
    return run("cflame-render", "--format", format, *options, input=text).stdout


def rows(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def by_name(items, field):
    return {item["name"]: item[field] / MILLISECOND for item in items}


def test_text_has_facts_functions_threads_and_paths():
    lines = rows(report("text"))
    assert "Total 10.0 ms in 10 samples" in lines
    assert "5.00 ms 50.0% clerk-1" in lines
    assert "1.00 ms 10.0% 5.00 ms 50.0% shop parse" in lines
    assert "3.00 ms 30.0% hash ← serve ← run ← clerk-1" in lines
    assert "Functions by self (2 of 4)" in report("text", "--top", 2)


def test_json_counts_recursion_once():
    result = json.loads(report("json"))
    assert (result["unit"], result["total"], result["samples"]) == ("nanoseconds", 10**7, 10)
    assert by_name(result["functions"], "total") == dict(
        lex=4, hash=3, secret_sauce=2, parse=5, run=6, serve=5, load=4, main=4
    )
    assert sum(by_name(result["functions"], "self").values()) == 10
    assert result["hottest"][0]["thread"] == "shop"
    assert result["hottest"][0]["frames"] == ["main", "load", "parse", "parse", "lex"]


def test_callers_and_callees():
    (match,) = json.loads(report("json", "--callers", "^parse$"))["matches"]
    assert by_name(match["callers"], "weight") == dict(load=4, parse=4, run=1)
    assert by_name(match["callees"], "weight") == dict(lex=4, parse=4)
    lines = rows(report("text", "--callers", "^serve$"))
    assert "Called by 5.00 ms 100% shop run" in lines
    assert "2.00 ms 40.0% shop secret_sauce" in lines
    assert "No function matches absent." in report("text", "--callers", "absent")


def test_every_stack_is_listed_under_its_own_thread():
    threads = json.loads(report("json", "--stacks"))["threads"]
    assert [(thread["tid"], thread["stacks"][0]["frames"][-1]) for thread in threads] == [
        (10, "lex"), (11, "hash"), (12, "secret_sauce"), (20, "parse"),
    ]
    listing = "Thread clerk-2, pid 20, tid 20: 1.00 ms (10.0%)\n\n  1.00 ms (10.0%)\n"
    assert report("text", "--stacks").endswith(listing + "    parse\n    run\n")


def test_folded_input_claims_no_unit_samples_or_threads():
    result = json.loads(report("json", "--stacks", text="a;b 1.5\nc 2\n"))
    assert (result["unit"], result["total"], result["samples"]) == ("unknown", 3.5, None)
    assert [thread["name"] for thread in result["threads"]] == [None]


@pytest.mark.parametrize("format", ["text", "markdown", "json"])
def test_reversing_for_the_graph_leaves_reports_alone(format):
    assert report(format, "--reverse") == report(format)


@pytest.mark.parametrize("format", ["text", "markdown", "json"])
def test_weight_is_kept_when_every_frame_is_hidden(format):
    assert "10" in report(format, "--hide", ".", "--stacks")


def test_names_stay_text():
    text = b"main;\x1b[2Jwipe 4\nmain;a|b 3\nmain;libc`<img> 2\nmain;caf\xe9 1\n"
    assert b"\x1b" not in report("text", text=text) + report("markdown", text=text)
    markdown = report("markdown", text=text).decode()
    assert "| `a\\|b` |" in markdown and "| `` libc`<img> `` |" in markdown
    names = [function["name"] for function in json.loads(report("json", text=text))["functions"]]
    assert names == ["\x1b[2Jwipe", "a|b", "libc`<img>", "caf\ufffd", "main"]


def test_a_function_that_is_sometimes_inlined_has_one_row():
    text = perf_text([("shop 1/1", "main;hash", 2), ("shop 1/1", "main;serve;hash!", 3)])
    functions = json.loads(report("json", text=text))["functions"]
    rows = [(row["module"], row["self_samples"]) for row in functions if row["name"] == "hash"]
    assert rows == [("/opt/shop", 5)]
