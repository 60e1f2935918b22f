"""cflame-collapse on the text of `perf script`. Expected values are model-labelled."""

import shutil
import subprocess

import pytest
from harness import DATA, need, parse_folded, program, run, share


def sample(header, *frames):
    lines = [f"\t{0x1000 + len(frames) - i:16x} {frame}\n" for i, frame in enumerate(frames)]
    return f"{header}\n{''.join(lines)}\n"


def fold(text, *flags):
    return run("cflame-collapse", *flags, input=text).stdout


MAIN = "main+0x5 (/bin/kiln)"
HEADER = "kiln  40/41  [001]  12.000001:          3 cycles: "


@pytest.mark.parametrize("expected", sorted(DATA.glob("cases/*.expected")), ids=lambda p: p.stem)
def test_case(expected):
    (source,) = set(expected.parent.glob(f"{expected.stem}.*")) - {expected}
    assert run("cflame-collapse", source, text=False).stdout == expected.read_bytes()
    windows = source.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
    assert fold(windows) == expected.read_bytes()


@pytest.mark.parametrize(
    "header, root",
    [
        ("a 10 1.000000: cycles:", "a-?/10"),
        ("#pool 10 1.000000: cycles:", "#pool-?/10"),
        ("    10 1.000000: cycles:", "[unnamed]-?/10"),
        (":-1    -1 [002] 1.000000: cycles:", ":-1-?/-1"),
        ("swapper     0/0     [000] 1.000000: cycles:", "swapper-0/0"),
        ("v 1.2: io 10 1.000000: cycles:", "v_1.2:_io-?/10"),
        ("kiln 10 [001] U     1.000000: cycles:", "kiln-?/10"),
        ("pool 3    10 cycles:", "pool_3-?/10"),
        ("kiln 10 [000] 1.000000: sched:sched_switch: prev_comm=a 2.000000: (b)", "kiln-?/10"),
    ],
)
def test_header(header, root):
    assert fold(sample(header, MAIN), "--tid") == f"{root};main 1\n"


@pytest.mark.parametrize(
    "frame, name",
    [
        ("bake+0x1c (/opt/my (old) apps/kiln)", "bake"),
        ("bake+0x1c (/opt/smile :)/kiln)", "bake"),
        ("[unknown] (/opt/kiln (deleted))", "[kiln]"),
        ("bake+0x1c (/opt/kiln+0x2000)", "bake"),
        ("bake+0x1c", "bake"),
        ("Tray::operator+ (/bin/kiln)", "Tray::operator+"),
        ("Tray::operator->+0x4 (/bin/kiln)", "Tray::operator->"),
        ("_ZN4Tray4fillEi+0x4 (/bin/kiln)", "Tray::fill"),
        ("Load/store+0x4 (/bin/kiln)", "Load/store"),
        ("caf\udce9+0x4 (/bin/kiln)", "caf\udce9"),
    ],
)
def test_frame(frame, name):
    assert fold(sample(HEADER, frame, frame, MAIN)) == f"kiln;main;{name};{name} 3\n"


@pytest.mark.parametrize(
    "flags, stack",
    [
        ("", "kiln;main;hot;step;[[vdso]];read"),
        ("--pid", "kiln-40;main;hot;step;[[vdso]];read"),
        ("--tid --pid", "kiln-40/41;main;hot;step;[[vdso]];read"),
        ("--kernel", "kiln;main;hot;step;[[vdso]];read_[k]"),
        ("--jit", "kiln;main;hot_[j];step;[[vdso]];read"),
        ("--all -q -n 3", "kiln;main;hot_[j];step;[[vdso]];read_[k]"),
        ("--addrs", "kiln;main;hot;step;[[vdso] <1004>];read"),
        ("--skip-after hot", "hot;step;[[vdso]];read"),
    ],
)
def test_peers_flags(flags, stack):
    frames = ["read ([kernel.kallsyms])", "[unknown] ([vdso])", "step (/bin/kiln)"]
    text = sample(HEADER, *frames, "hot (/tmp/perf-40.map)", MAIN)
    assert fold(text, *flags.split()) == f"{stack} 3\n"


@pytest.mark.parametrize("flag, advice", [("--inline", "perf.data"), ("--context", "--lines")])
def test_flags_that_cannot_apply_say_what_to_use(flag, advice):
    assert advice in run("cflame-collapse", flag, status=2).stderr


def test_source_lines_and_inlined_frames():
    text = (DATA / "cases" / "perf-inlined-srcline.perf").read_text()
    lines = "kiln;_start;main:main.c:15;bake:oven.c:41;clamp:util.h:13 1000000\n"
    assert fold(text, "--srcline") == lines
    assert fold(text, "--no-inline") == "kiln;_start;main;bake 1000000\n"


def events(*names):
    return "".join(
        sample(f"kiln 1 1.000000: {10**i} {name}:", f"f{i} (/x)") for i, name in enumerate(names)
    )


def test_the_cpu_event_is_kept_and_the_rest_are_named():
    result = run("cflame-collapse", input=events("page-faults", "cpu-clock/freq=99/"))
    assert result.stdout == "kiln;f1 10\n"
    assert "left out 1 sample of page-faults" in result.stderr


def test_a_hybrid_cpus_cores_are_summed():
    text = events("cpu_atom/cycles/P", "cpu_core/instructions/", "cpu_core/cycles/P")
    assert fold(text) == "kiln;f0 1\nkiln;f2 100\n"


def test_the_cookie_of_a_deferred_chain_is_no_function():
    text = sample(HEADER, "vfs_read+0x5 ([kernel.kallsyms])", "(cookie) ([unknown])")
    assert fold(text) == "kiln;[unknown];vfs_read 3\n"
    text += sample("kiln  40/41  [001]  12.000002: DEFERRED CALLCHAIN [cookie: 1001]", MAIN)
    assert "--no-merge-callchains" in run("cflame-collapse", input=text, status=2).stderr


def test_event_filter():
    text = events("cycles:u", "cycles:k", "sched:sched_switch", "sched:sched_wakeup")
    assert fold(text, "--event-filter", "cycles:k") == "kiln;f1 10\n"
    assert fold(text, "--event-filter=cycles") == "kiln;f0 1\nkiln;f1 10\n"
    assert fold(text, "--event-filter=sched:sched_wakeup") == "kiln;f3 1000\n"
    assert fold(events("faults", "cycles:uX"), "--event-filter=cycles") == "kiln;f1 10\n"
    missing = run("cflame-collapse", "--event-filter=faults", input=text, status=2)
    assert "only cycles:u, cycles:k" in missing.stderr


def test_files_in_different_units_add_up_only_as_samples(tmp_path):
    files = [tmp_path / "cycles", tmp_path / "cpu-clock"]
    for file in files:
        file.write_text(sample(f"kiln 1 1.000000: 500 {file.name}:", MAIN))
    assert "--weight samples" in run("cflame-collapse", *files, status=2).stderr
    assert run("cflame-collapse", "--weight=samples", *files).stdout == "kiln;main 2\n"


def test_wall_clock_time_is_not_added_to_cpu_time(tmp_path):
    running = sample("kiln 1 1.000000: 500 cpu-clock:", MAIN)
    switch = "kiln 1 1.000001: PERF_RECORD_SWITCH OUT\nkiln 1 1.000002: PERF_RECORD_SWITCH IN\n"
    wall, cpu = tmp_path / "wall.svg", tmp_path / "cpu.svg"
    run("cflame-collapse", "--wall", "-o", wall, input=running + switch)
    run("cflame-collapse", "-o", cpu, input=running)
    for pair in [(wall, cpu), (cpu, wall)]:
        assert "wall-clock time and CPU time" in run("cflame-collapse", *pair, status=2).stderr
    assert "kiln;main 1000\n" in run("cflame-collapse", wall, wall).stdout


def test_other_lines_are_skipped_and_summed_up_once():
    whole = sample(HEADER, MAIN)
    side = "kiln 1 1.000000: PERF_RECORD_LOST lost 9\nPERF_RECORD_FINISHED_ROUND\n"
    result = run("cflame-collapse", input=f"# header\nWarning:\n{side}{whole}oops\n{whole}")
    assert result.stdout == "kiln;main 6\n"
    assert "skipped 2 unreadable lines, the first at line 2: Warning:" in result.stderr
    assert "lost 9" in result.stderr


def test_a_sample_cut_in_any_line_is_reported():
    whole = sample(HEADER, "bake(int)+0x1 (/bin/kiln)", MAIN)
    for size in range(1, len(whole) - 2):
        if "\n" in whole[size - 1:size + 1] or whole[:size].strip() == HEADER.strip():
            continue  # as a whole sample might end
        result = run("cflame-collapse", input=whole + whole[:size])
        stacks = parse_folded(result.stdout)
        assert stacks.pop(("kiln", "main", "bake")) == 3 and result.stderr, size
        assert [stack[1] for stack in stacks] == ["[truncated]"] * (size > len(HEADER)), size


def test_source_lines_of_like_samples_without_chains():
    line = "{:>16} 7 1.000000: 2 cycles: {:16x} bake+0x1 (/bin/kiln)\n  oven.c:41\n"
    assert fold(line.format("cc1", 0x1000) * 3, "--srcline") == "cc1;bake:oven.c:41 6\n"


@pytest.mark.parametrize("fields", ["", "   12 ", "cycles: ", "   12 cycles: "])
def test_a_colon_in_a_name_is_no_event(fields):
    names = ["tmux: server", "kiln", "kiln"]
    chains = "".join(sample(f"{name} {fields}", MAIN) for name in names)
    lines = "".join(f"{name:>16} {fields} {0x1000:16x} {MAIN}\n" for name in names)
    assert fold(chains) == fold(lines) == "kiln;main 2\ntmux:_server;main 1\n"


def test_a_name_may_start_like_a_bpftrace_map():
    assert fold(sample("@io 1 [000] 1.000000: cycles:", MAIN)) == "@io;main 1\n"


@pytest.mark.parametrize("event", ["cycles: ", "sched:sched_switch: prev_comm=a next_prio=120"])
def test_samples_with_neither_time_nor_address(event):
    assert fold(f"       pool 3 io 19263 [001] {event}\n" * 2) == "pool_3_io 2\n"


@pytest.mark.parametrize("module", ["", " (/bin/kiln)"])
@pytest.mark.parametrize("more", [" ilen: 2 insn: 7e dc", " ABI:2    AX:0x1 ", "\n|8   bake();"])
def test_fields_after_a_location_are_not_its_name(module, more):
    line = f"            kiln 7 1.000000: cycles: {0x1000:16x} bake(int)+0x1{module}{more}\n"
    result = run("cflame-collapse", input=line * 2)
    assert result.stdout == "kiln;bake 2\n" and "unreadable" not in result.stderr


def test_one_name_that_looks_like_an_event_costs_no_samples():
    text = "".join(sample(f"{name}    12 ", MAIN) for name in ["kiln", "rack 2 io: up", "kiln"])
    assert fold(text) == "kiln;main 2\nrack_2_io:_up;main 1\n"


def test_blocked_time():
    text = (
        sample("kiln 1 1.000000: 500 cpu-clock:", "burn (/x)", MAIN)
        + sample("kiln 1 1.000001: 1 context-switches:", "sleep (/x)", MAIN)
        + "kiln 1 1.000002: PERF_RECORD_SWITCH OUT\nkiln 1 1.000009: PERF_RECORD_SWITCH IN\n"
        + "kiln 1 1.000010: PERF_RECORD_SWITCH OUT\nkiln 1 1.000012: PERF_RECORD_SWITCH IN\n"
        + sample("kiln 1 1.000013: 1 context-switches:", "never_left (/x)", MAIN)
    )
    assert fold(text) == "kiln;main;burn 500\n"
    waits = "kiln;[off-cpu] 2000\nkiln;main;burn 500\nkiln;main;sleep;[off-cpu] 7000\n"
    assert fold(text, "--wall") == waits


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    """Runs the real `perf script` on one recording."""
    need(shutil.which("perf"), "perf")
    data = tmp_path_factory.mktemp("perf") / "perf.data"
    record = "perf record -q -N --no-bpf-event -e cpu-clock:u -F 997 --sample-cpu --user-callchains"
    busy = program("spin.c", "-O0", "-fno-omit-frame-pointer")
    subprocess.run([*record.split(), "-g", "-o", data, "--", busy], check=True)
    return lambda *flags: subprocess.check_output(["perf", "script", "-i", data, *flags], text=True)


@pytest.mark.parametrize(
    "flags",
    [
        "--ns --header --show-mmap-events --show-task-events",
        "-F +pid,+misc,+srcline",
        "-F -time",
        "-F -period,-dso",
        "-F comm,tid,ip,sym,dso",
        "-F comm,period,event,ip,sym",
        "-F comm,time,ip,sym,symoff",
        "-F comm,ip,sym,dso",
        "-F comm,tid,period,ip,sym",
        "-F ip,sym,dso",
        "-F ip,sym",
    ],
)
@pytest.mark.parametrize("chains", [True, False])
def test_real_layouts(script, flags, chains):
    result = run(
        "cflame-collapse",
        "--weight=samples",
        input=script(*flags.split(), *([] if chains else ["-G"])),
    )
    stacks = parse_folded(result.stdout)
    assert "unreadable" not in result.stderr
    assert sum(stacks.values()) == len(script("-F", "tid", "-G").splitlines())
    assert share(stacks, "turn", *(["main"] if chains else [])) > 50
    if not flags.startswith("-F ip"):
        assert {stack[0] for stack in stacks} == {"spin"}
