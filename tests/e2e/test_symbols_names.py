"""Names, inline chains and lines, against llvm-symbolizer and llvm-objdump."""

import os
import random
import re
import shutil
from pathlib import Path

import pytest
from harness import PROGRAMS, need, program
from symbols_probe import LAYERS, Layers, ask, chains, functions_of, linux_only, section_of, tool
from symbols_probe import isolated  # noqa: F401

pytestmark = linux_only
FOR_AARCH64 = ("--target=aarch64-linux-gnu", "-nostdlib", "-shared", "-fPIC", "-fuse-ld=lld")


def llvm_chains(binary, addresses):
    """For each address, the (name, file, line) of each frame, outermost first."""
    text = tool(
        *("llvm-symbolizer", "--no-demangle", "--inlines", "-e", binary),
        input="".join(f"{address:#x}\n" for address in addresses),
    )
    for block in text.split("\n\n")[:-1]:
        lines = block.split("\n")
        places = (place.rsplit(":", 2)[:2] for place in lines[1::2])
        yield [(name, *place) for name, place in zip(lines[::2], places)][::-1]


def assert_agrees_with_llvm(binary, reference=None, prefix=""):
    reference = reference or binary
    functions = functions_of(reference)
    every = [at for name, code in functions.items() if name.startswith(prefix) for at in code]
    addresses = random.Random(1).sample(every, min(len(every), 5000))
    inlined = 0
    for address, ours, theirs in zip(
        addresses, chains(binary, addresses, "--lines"), llvm_chains(reference, addresses)
    ):
        context = hex(address), ours, theirs
        ours = [frame.rsplit("|", 2) for frame in ours]
        assert len(ours) == len(theirs), context
        for (name, _, _), (expected, _, _) in zip(ours[1:], theirs[1:]):
            # Where there is no linkage name, we add the namespace and class.
            assert name == expected or name.endswith(f"::{expected}"), context
        for (_, file, line), (_, expected_file, expected_line) in zip(ours, theirs):
            if expected_line != "0":
                assert (Path(file).name, line) == (Path(expected_file).name, expected_line), context
        inlined += len(ours) > 2
    assert inlined > 50


@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("g++", ""),
        ("g++", "-gdwarf-4 -no-pie -gz"),
        ("g++", "-flto -fuse-ld=mold"),
        ("clang++", ""),
        ("clang++", "-gline-tables-only -ffunction-sections -Wl,--gc-sections -fuse-ld=lld"),
    ],
)
def test_cxx_agrees_with_llvm(compiler, flags):
    assert_agrees_with_llvm(program("inlined.cc", *flags.split(), compiler=compiler))


def test_rust_agrees_with_llvm():
    tool("rustc", "-O", "-g", PROGRAMS / "inlined.rs")
    assert_agrees_with_llvm("inlined")


@pytest.mark.parametrize("compiler, version", [("g++", 5), ("g++", 4), ("clang++", 5)])
def test_split_dwarf_agrees_with_whole(compiler, version):
    flags = [compiler, "-std=gnu++23", "-O2", f"-gdwarf-{version}", PROGRAMS / "inlined.cc"]
    tool(*flags, "-gsplit-dwarf", "-c")
    tool(compiler, "inlined.o", "-o", "split")
    assert Path("inlined.dwo").exists()
    assert_agrees_with_llvm("split", program("inlined.cc", compiler=compiler))


def test_dwz_agrees_with_whole_and_is_unused_without_its_shared_file():
    whole = program("inlined.cc")
    shutil.copy(whole, "one")
    shutil.copy(whole, "two")
    tool("dwz", "-m", "shared.debug", "one", "two")
    assert_agrees_with_llvm("one", whole)
    shutil.copy(program("layers.c"), "shared.debug")
    assert set(chains("one", functions_of(whole)["main"])) == {("main",)}


def test_function_without_linkage_name_gets_its_scopes():
    binary = program("inlined.cc")
    weigh = next(code for name, code in functions_of(binary).items() if "weigh" in name)
    assert max(chains(binary, weigh), key=len)[1:] == (
        "shop::serve",
        "shop::serve::{lambda}::operator()",
        "shop::(anonymous namespace)::Till::ring",
    )


@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("gcc", ()),
        ("gcc", ("-no-pie",)),
        ("gcc", ("-static",)),
        ("gcc", ("-fuse-ld=mold",)),
        ("gcc", ("-shared", "-fPIC", "-Wl,-Ttext-segment=0x7000000")),
        ("clang", ("-fuse-ld=lld",)),
        ("clang", FOR_AARCH64),
        ("clang", ("--target=i686-linux-gnu", *FOR_AARCH64[1:])),
    ],
)
def test_layouts(compiler, flags):
    layers = Layers(*flags, compiler=compiler)
    address, offset, _ = section_of(layers.path, ".text")
    answers = ask([f"open {layers.path}", f"offset {offset:x}", "offset 7fffffff"])
    assert answers[1:] == [f"{address:x}", "?"]
    assert layers.chains() == LAYERS
    assert layers.chains("--no-inline") == {("hidden",)}
    tool("llvm-strip" if compiler == "clang" else "strip", layers.path)
    assert layers.chains() == layers.grouped()


@pytest.mark.parametrize("method", ["zlib", "zlib-gnu", "zstd"])
def test_compressed_sections(method):
    need(method in tool("objcopy", "--help"), f"objcopy with {method}")
    layers = Layers()
    tool("objcopy", f"--compress-debug-sections={method}", layers.path)
    assert layers.path.stat().st_size < layers.original.stat().st_size
    assert layers.chains("--lines") == set(chains(layers.original, layers.hidden, "--lines"))
    assert layers.chains() == LAYERS


def test_no_inline_gives_the_line_of_the_call():
    layers = Layers()
    call = (PROGRAMS / "layers.c").read_text().splitlines().index("        outer(i);") + 1
    deepest = max(zip(chains(layers.path, layers.hidden), layers.hidden), key=lambda x: len(x[0]))
    assert chains(layers.path, [deepest[1]], "--no-inline", "--lines") == [
        (f"hidden|{PROGRAMS / 'layers.c'}|{call}",)
    ]


def test_mini_debug_info():
    layers = Layers()
    tool("objcopy", "--only-keep-debug", layers.path, "mini")
    tool("objcopy", "--strip-all", "--keep-symbol=hidden", "mini")
    tool("xz", "mini")
    tool("objcopy", "--strip-all", "--add-section", ".gnu_debugdata=mini.xz", layers.path)
    assert layers.chains() == {("hidden",)}


def test_stripped_library_keeps_exported_names_and_groups_the_rest():
    layers = Layers("-shared", "-fPIC", "-Wl,-soname,liblayers.so.1", path="liblayers.so.1.2.3")
    tool("strip", layers.path)
    assert set(chains(layers.path, layers.functions["exported"])) == {("exported",)}
    assert layers.chains() == layers.grouped("liblayers.so.1")


def test_public_alias_is_chosen():
    libc = os.path.realpath(tool("gcc", "-print-file-name=libc.so.6").strip())
    rows = (line.split() for line in tool("nm", "-D", "--defined-only", libc).splitlines())
    starts = {name.split("@")[0]: int(address, 16) for address, _, name in rows}
    wanted = ["malloc", "free", "write", "read", "__libc_start_main", "nanosleep", "fork"]
    assert chains(libc, map(starts.get, wanted), "--no-inline") == [(name,) for name in wanted]


def test_label_names_only_the_code_up_to_the_next_function():
    Path("labels.s").write_text(
        ".text\nbare: nop\nnop\n"
        ".type sized, %function\nsized: nop\n.size sized, . - sized\n"
        "nop\n"
    )
    tool("clang", "--target=x86_64-linux-gnu", *FOR_AARCH64[1:], "labels.s", "-o", "labels")
    start, _, size = section_of("labels", ".text")
    assert chains("labels", range(start, start + size)) == [("bare",)] * 2 + [("sized",), ("?",)]


@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("gcc", ()),
        ("gcc", ("-Wl,-z,now",)),
        ("gcc", ("-Wl,-z,ibtplt",)),
        ("gcc", ("-fuse-ld=mold",)),
        ("clang", ("-fuse-ld=lld",)),
        ("clang", FOR_AARCH64),
        ("clang", (*FOR_AARCH64, "-mbranch-protection=standard", "-Wl,-z,pac-plt")),
    ],
)
def test_stubs_are_named_for_their_targets(compiler, flags):
    layers = Layers("-U_FORTIFY_SOURCE", *flags, compiler=compiler)
    code = tool("llvm-objdump", "--disassemble-symbols=main", layers.path)
    write, read = [int(to, 16) for to in re.findall(r"\t(?:callq?|bl)\t0x(\w+)", code)][-2:]
    tool("llvm-strip", layers.path)
    assert chains(layers.path, [write, write + 4, read, read + 4]) == (
        [("write@plt",)] * 2 + [("read@plt",)] * 2
    )


@pytest.mark.parametrize("where", ["eh_frame", "debug_frame", "compressed", "separate", "nowhere"])
def test_frame_rules_are_found(where):
    flags = [] if where == "eh_frame" else ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]
    layers = Layers(*flags)
    if where == "compressed":
        tool("objcopy", "--compress-debug-sections", layers.path)
    if where in ("separate", "nowhere"):
        layers.move_debug_info("layers.debug" if where == "separate" else "elsewhere")
    at_entry = {"x86_64": "7+8", "aarch64": "31+0"}[os.uname().machine]
    answers = ask([f"open {layers.path}", f"unwind {layers.hidden.start:x}"])
    assert answers[1] == ("?" if where == "nowhere" else at_entry)


@pytest.mark.parametrize("mode, linker", [("exe", "internal"), ("pie", "external")])
def test_stripped_go_agrees_with_its_dwarf(mode, linker):
    flags = [f"-buildmode={mode}", f"-ldflags=-compressdwarf=false -linkmode={linker}"]
    tool("go", "build", *flags, "-o", "whole", PROGRAMS / "inlined.go")
    tool("strip", "whole", "-o", "stripped")
    assert_agrees_with_llvm("stripped", "whole", prefix=("main.", "fmt.", "runtime.mallocgc"))
    functions = functions_of("whole")
    assert chains("stripped", functions["main.main"][:1]) == [("main.main",)]

    root = next(code for name, code in functions.items() if name.startswith("runtime.goexit."))
    main = functions["main.main"]
    commands = [f"go {address:x}" for address in (root.start, main.start, main[len(main) // 2], 0)]
    _, *answers = ask([f"open {Path('stripped').absolute()}", *commands])
    assert (answers[0], answers[1], answers[3]) == ("0 1", "0 0", "?")
    assert int(answers[2].split()[0]) > 0
