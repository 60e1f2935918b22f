"""cflame-collapse on dtrace, bpftrace and folded text. Expected values are model-labelled."""

import pytest
from harness import run


def fold(text, *flags):
    return run("cflame-collapse", *flags, input=text).stdout


def stack(*frames):
    return "".join(f"{' ' * 14}{frame}\n" for frame in frames)


def count(number):
    return f"{number:17}\n"


USER = stack("kiln`bake+0x1c", "kiln`main+0x2a")
KERNEL = stack("zfs`read+0x1", "unix`sys_syscall+0x2")


@pytest.mark.parametrize(
    "text, flags, expected",
    [
        (f"\n  web worker   \n{USER}{count(2)}", "", "web_worker;kiln`main;kiln`bake"),
        (f"\n  sh      1234\n{USER}{count(2)}", "--pid", "sh-1234;kiln`main;kiln`bake"),
        (f"\n     1234\n{USER}{count(2)}", "", "1234;kiln`main;kiln`bake"),
        (f"\n{USER}  sh          2\n", "", "sh;kiln`main;kiln`bake"),
        ("READY\nS 7 8 a 1\nw`f+0x1\n0x7f\n2\n", "--tid", "a_1-7/8;0x7f;w`f"),
        ("READY\nS 7 8 w\n2\n", "", "w"),
        (USER + count(2), "--includeoffset", "kiln`main+0x2a;kiln`bake"),
        (stack("a`operator+", "a`b+0x1") + count(2), "--includeoffset", "a`b+0x1;a`operator+"),
        (stack("LLVM`_ZN1a1bEv+0x1") + count(2), "", "LLVM`a::b"),
        (stack("La/B;::c->La/D;::e", "j`main") + count(2), "", "j`main;a/B:::c;a/D:::e_[i]"),
        (
            f"{USER}\n{KERNEL}{count(2)}",
            "--kernel",
            "kiln`main;kiln`bake;unix`sys_syscall_[k];zfs`read_[k]",
        ),
    ],
)
def test_dtrace(text, flags, expected):
    assert fold(text, *flags.split()) == f"{expected} 2\n"


def test_dtrace_stacks_that_end_alike_stay_apart():
    entries = [
        USER + count(1),
        stack("kiln`bake+0x1c", "oven`kiln`main+0x2a") + count(20),
        "  sh\n" + USER + count(300),
        stack("kiln`main+0x2a") + count(4000),
        stack("kiln`bake+0x1c") + "\tkiln`odd+0x1\n" + stack("kiln`main+0x2a") + count(5),
        USER + count(600) + USER + count(7),
    ]
    assert fold("\n".join(entries)).splitlines() == [
        "kiln`main 4000",
        "kiln`main;kiln`bake 608",
        "kiln`main;kiln`odd;kiln`bake 5",
        "oven`kiln`main;kiln`bake 20",
        "sh;kiln`main;kiln`bake 300",
    ]


def test_dtrace_is_recognised_though_its_first_count_is_far_off():
    text = stack(*["kiln`descend+0x1c"] * 5000) + count(2)
    assert fold(text) == ";".join(["kiln`descend"] * 5000) + " 2\n"


def test_dtrace_reports_drops_and_a_stack_without_a_count():
    text = f"dtrace: 5 aggregation drops on CPU 0\n{USER}{count(2)}\n{USER}"
    result = run("cflame-collapse", input=text)
    assert result.stdout == "kiln`main;kiln`bake 2\n"
    assert "dropped 5" in result.stderr and "no count" in result.stderr


BPF_USER = "\n    bake(int)+16\n    main+3\n"
BPF_KERNEL = "\n    vfs_read+9\n    entry_SYSCALL_64_after_hwframe+118\n"
BOTH = "main;bake;entry_SYSCALL_64_after_hwframe_[k];vfs_read_[k]"


@pytest.mark.parametrize(
    "keys, expected",
    [
        (BPF_USER, "main;bake"),
        (f"{BPF_KERNEL}, {BPF_USER}, pool 1", f"pool_1;{BOTH}"),
        (f"kiln, {BPF_USER}, {BPF_KERNEL}", f"kiln;{BOTH}"),
        (f", {BPF_USER}, kiln", "kiln;main;bake"),
        ("\n\t7f12 bake+16 (/bin/kiln)\n\t7f34 main+3 (/bin/kiln)\n", "main;bake"),
    ],
)
def test_bpftrace(keys, expected):
    assert fold(f"Attaching 1 probe...\n\n@[{keys}]: 4\n", "--kernel") == f"{expected} 4\n"


@pytest.mark.parametrize(
    "text",
    [
        f"\n{KERNEL}{count(-5)}\n{stack('bake+0x1', 'main+0x2')}{count(2)}",
        f"@[{BPF_KERNEL}]: -5\n@[{BPF_USER}]: 2\n",
    ],
    ids=["dtrace", "bpftrace"],
)
def test_a_negative_sum_is_left_out_by_itself(text):
    result = run("cflame-collapse", input=text)
    assert result.stdout == "main;bake 2\n" and "negative" in result.stderr


def test_bpftrace_keeps_one_map():
    text = f"@start[12]: 99999\n@calls[{BPF_USER}]: 4\n@bytes[{BPF_USER}]: 512\n"
    result = run("cflame-collapse", input=text)
    assert result.stdout == "main;bake 4\n" and "left out @bytes" in result.stderr
    assert fold(text, "--event-filter", "@bytes") == "main;bake 512\n"


@pytest.mark.parametrize(
    "text",
    [
        "a;[off-cpu] 1\na;[truncated];b_[j];c_[i];d_[k];e_[w] 2\n",
        "#pool;run 1\n",
        " 3\na;;b 0\n",
        "a 18446744073709551614\nb 1\n",
        "a 0.0000000001\nb 12.5\n",
        "lane 7 0.5 2\nlane 7;lane 8_[k] 3 0\n",
        "a" + ";b" * 65534 + " 1\n",
    ],
    ids=lambda text: text[:20],
)
def test_folded_to_folded_is_lossless(text):
    assert fold(text) == text


def test_folded_counts():
    assert fold("a 1e3\na 2.5E-1\nb\t.5\n") == "a 1000.25\nb 0.5\n"
    assert fold("a 0.30000000000000004\nb 1000000000\n") == "a 0.3\nb 1000000000\n"


def test_two_counts_are_decided_by_the_whole_file():
    pairs = "a;b 1 2\n" * 100_000
    assert fold(pairs) == "a;b 100000 200000\n"
    assert fold(pairs + "c 1\n") == "a;b 1 200000\nc 1\n"
    assert fold(pairs, "--no-differential") == "a;b 1 200000\n"


@pytest.mark.parametrize(
    "text, cause",
    [
        ("a 18446744073709551616\n", "line 1: the count passes the limit"),
        ("a 18446744073709551615\nb 1\n", "total weight passes the limit"),
        ("a" + ";b" * 65535 + " 1\n", "65,535 frames"),
        ("a 1 1.000000: cycles:\n" + "\t1 f (/x)\n" * 65536, "65,535 frames"),
        ("a`b\n" * 3 + "  1\n" + "a`b\n" * 65536 + "  1\n", "65,535 frames"),
    ],
    ids=lambda text: text[:20],
)
def test_limits(text, cause):
    assert cause in run("cflame-collapse", input=text, status=2).stderr
