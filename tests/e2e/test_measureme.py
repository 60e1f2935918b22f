"""rustc's self-profiles, against a second reading of the format."""

import json
import os
import shutil
import struct
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from harness import DATA, PROGRAMS, need, parse_folded, run

KEPT = DATA / "measureme" / "rustc-9.mm_profdata"


def intervals_of(path):
    """Each interval's thread, start and end."""
    data, events, at = Path(path).read_bytes(), b"", 8
    while at < len(data):
        stream, size = struct.unpack_from("<BI", data, at)
        events += data[at + 5:at + 5 + size] if stream == 0 else b""
        at += 5 + size
    layout = {8: "<8xIIIHH", 9: "<16xIIIHH"}[data[4]]
    for thread, start, end, end_high, start_high in struct.iter_unpack(layout, events[8:]):
        if end_high < 0xFFFF:
            yield thread, start_high << 32 | start, end_high << 32 | end


def time_covered(intervals):
    """For each thread, the time that is in any of its intervals."""
    covered, reached = Counter(), Counter()
    for thread, start, end in sorted(intervals):
        covered[thread] += max(0, end - max(start, reached[thread]))
        reached[thread] = max(reached[thread], end)
    return covered


@pytest.fixture(params=["rustc-8", "rustc-9", "fresh"])
def recording(request):
    if request.param != "fresh":
        return KEPT.with_stem(request.param)
    need(shutil.which("rustc"), "rustc")
    flags = ["-Zself-profile", "-Zself-profile-events=default,args", "-Cincremental=cache"]
    environment = {**os.environ, "RUSTC_BOOTSTRAP": "1"}
    subprocess.run(["rustc", *flags, PROGRAMS / "inlined.rs"], env=environment, check=True)
    return next(Path().glob("*.mm_profdata"))


def test_every_span_is_counted_and_self_times_add_up(recording):
    intervals = list(intervals_of(recording))
    times = Counter()
    stacks = parse_folded(run("cflame-collapse", "--tid", recording).stdout)
    for stack, weight in stacks.items():
        times[int(stack[0].rpartition("/")[2])] += weight
    assert times == time_covered(intervals)
    assert any(stack[-1] == "expand_crate" for stack in stacks)

    calls = parse_folded(run("cflame-collapse", "--weight", "samples", recording).stdout)
    assert sum(calls.values()) == len(intervals)


def test_a_pipe_gives_what_a_file_gives(recording):
    piped = run("cflame-collapse", input=recording.read_bytes()).stdout.decode()
    assert piped == run("cflame-collapse", recording).stdout


def test_a_pipe_too_long_to_hold_gives_the_same():
    unused_strings = struct.pack("<BI", 1, 256 << 10) + b"\xff" * (256 << 10)
    piped = run("cflame-collapse", input=KEPT.read_bytes() + unused_strings * 20).stdout.decode()
    assert piped == run("cflame-collapse", KEPT).stdout


def test_the_trace_has_the_spans_at_their_own_times():
    events = json.loads(run("cflame-render", "--format", "trace", KEPT).stdout)["traceEvents"]
    spans = [event for event in events if event["ph"] == "X" and event["name"] != "rustc"]
    intervals = list(intervals_of(KEPT))
    origin = min(start for _, start, _ in intervals)
    drawn = [(round(span["ts"] * 1000), round(span["dur"] * 1000)) for span in spans]
    assert sorted(drawn) == sorted((start - origin, end - start) for _, start, end in intervals)


def test_integer_events_are_named_and_can_be_chosen():
    note = run("cflame-collapse", KEPT).stderr
    assert "QueryCacheHitCount (185)" in note and "ArtifactSize (1)" in note
    sizes = run("cflame-collapse", "--event-filter", "ArtifactSize", KEPT).stdout
    assert sizes == "rustc;crate_metadata;crate_metadata 2099\n"


def test_reports_count_calls_and_a_file_does_not_differ_from_itself():
    report = run("cflame-render", "--format", "text", KEPT).stdout
    assert "Calls" in report and "expand_crate" in report
    lines = run("cflame-diff", "--format", "folded", KEPT, KEPT).stdout.splitlines()
    assert lines and all(line.split()[-2] == line.split()[-1] for line in lines)
