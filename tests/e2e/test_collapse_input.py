"""How input is wrapped, and the ways in which reading and writing can end badly."""

import gzip
import os
import pty
import random
import subprocess
import time

import pytest
from harness import BIN, DATA, SANITIZED, need, run
from samples import zstd

TEXT = "".join(f"main;größe{i:05} {i}\n" for i in range(1, 40_000))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, zstd])
def test_wrappings(encoding, pack):
    data = f"\ufeff{TEXT}".encode(encoding)
    joined = pack(data[:1001]) + pack(data[1001:])
    assert run("cflame-collapse", input=joined).stdout == TEXT.encode()


@pytest.mark.parametrize("pack", [gzip.compress, zstd])
def test_compressed_data_that_is_cut_or_damaged(pack):
    packed = pack(TEXT.encode())
    assert b"cut short" in run("cflame-collapse", input=packed[:-20], status=2).stderr
    damaged = packed[:-8] + bytes(8)
    assert b"damaged" in run("cflame-collapse", input=damaged, status=2).stderr


def test_several_inputs_are_merged(tmp_path):
    (tmp_path / "empty").touch()
    files = [DATA / "cases" / "perf-old-no-period.perf", tmp_path / "empty", "-"]
    result = run("cflame-collapse", *files, input="kiln;main;load 0.5\n")
    assert result.stdout == "kiln;main;load 2.5\nkiln;main;save 1\n"
    assert "empty is empty" in result.stderr


@pytest.mark.parametrize(
    "data, seen",
    [
        (b"", b"no samples"),
        (b"\x7fELF\2\1\1\0", b"an executable"),
        (random.Random(1).randbytes(100_000), b"binary data"),
        (b"Dear reader,\nsee page 12\nfor more.\n", b"starts with 'Dear reader,'"),
        (b"a 1\rb 2\r", b"carriage return"),
    ],
    ids=range(5),
)
def test_other_input_is_described(data, seen):
    result = run("cflame-collapse", input=data, status=2)
    assert seen in result.stderr and not result.stdout


@pytest.mark.parametrize("start", ["", "a;b 1\n", "a 1 1.000000: cycles:\n\t1 f (/x)\n"])
def test_an_endless_line_is_refused(start):
    endless = ["sh", "-c", 'printf %s "$0"; yes | tr -d "\\n"', start]
    with subprocess.Popen(endless, stdout=subprocess.PIPE) as source:
        assert "16 MiB" in run("cflame-collapse", stdin=source.stdout, status=2).stderr


def test_damaged_text_never_crashes():
    chance = random.Random(2)
    for source in sorted(set(DATA.glob("cases/*-*")) - set(DATA.glob("cases/*.expected"))):
        original = source.read_bytes()
        text = bytearray(original * 40)
        for _ in range(300):
            at = chance.randrange(len(original), len(text))
            text[at:at + chance.randrange(6)] = chance.choice([*b"\n\t ():;+.0#\0`"]).to_bytes()
        assert run("cflame-collapse", input=bytes(text), status=None).returncode in (0, 2)


def test_a_full_disk_and_a_closed_pipe_are_errors():
    need(os.path.exists("/dev/full"), "/dev/full")
    with open("/dev/full", "w") as full:
        assert "No space" in run("cflame-collapse", input=TEXT, stdout=full, status=2).stderr
    reader, writer = os.pipe()
    os.close(reader)
    assert run("cflame-collapse", input=TEXT, stdout=writer, status=2).stderr == ""
    os.close(writer)


@pytest.mark.skipif(SANITIZED, reason="sanitizers hold on to freed memory")
def test_memory_does_not_grow_with_repeated_stacks():
    text = (DATA / "cases" / "perf-rust-types.perf").read_bytes() * 10_000

    def peak(copies):
        command = [BIN / "cflame-collapse", "-n", "2"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as child:
            child.stdin.writelines([text] * copies)
            with open(f"/proc/{child.pid}/status") as status:
                return next(int(line.split()[1]) for line in status if "VmHWM" in line)

    need(os.path.exists("/proc/self/status"), "/proc")
    assert peak(20) < peak(2) + 1024


def test_slow_input_shows_progress_on_a_terminal():
    source, feed = os.pipe()
    pid, terminal = pty.fork()
    if pid == 0:
        os.dup2(source, 0)
        os.execl(BIN / "cflame-collapse", "cflame-collapse", "-o", "/dev/null")
    with open(feed, "wb") as pipe:
        pipe.write(TEXT.encode() * 3)  # more than a pipe holds, so reading has begun
        time.sleep(1.1)
        pipe.write(TEXT.encode())
    assert os.waitpid(pid, 0)[1] == 0
    assert b"MB of standard input" in os.read(terminal, 4096)
    os.close(source)
    os.close(terminal)
