"""Finding the right files, and never using the wrong ones."""

import http.server
import os
import random
import shutil
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from harness import PROGRAMS, need, program, share
from recording import folded, myself, wait_until
from symbols_probe import LAYERS, Layers, ask, conversation, linux_only, section_of, tool
from symbols_probe import isolated  # noqa: F401

pytestmark = linux_only
REPLACED = "was rebuilt or replaced after it was recorded"


def another_build(*flags):
    return program("layers.c", "-Wl,--build-id", *flags, "-DHIDDEN=wrongs")


def chains_now(say, layers):
    return {tuple(say(f"name {address:x}").split("\t")) for address in layers.hidden}


def put(source, destination):
    Path(destination).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, destination)


@contextmanager
def running(*command):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        yield process


@pytest.mark.parametrize("flags", [(), ("-Wl,--build-id=none",)])
@pytest.mark.parametrize("place", ["names.dbg", ".debug/names.dbg"])
def test_debug_link_is_followed_only_to_the_right_file(place, flags):
    layers = Layers(*flags)
    layers.move_debug_info(place)
    tool("objcopy", f"--add-gnu-debuglink={place}", layers.path)
    assert layers.chains() == LAYERS
    tool("objcopy", "--only-keep-debug", another_build(*flags), place)
    assert layers.chains() == layers.grouped()


def test_symfs_holds_the_binary_and_its_debug_file():
    layers = Layers()
    key = layers.build_id
    layers.move_debug_info(f"root/usr/lib/debug/.build-id/{key[:2]}/{key[2:]}.debug")
    put(layers.path, f"root/{layers.path}")
    shutil.copy(another_build(), layers.path)
    assert layers.chains("--symfs", "root") == LAYERS
    assert layers.chains("--symfs", "root", build_id=key) == LAYERS


def test_replaced_binary_is_refused_unless_perf_kept_a_copy():
    layers = Layers()
    key = layers.build_id
    shutil.copy(another_build(), layers.path)
    assert ask([f"open {layers.path} {key}", f"name {layers.hidden.start:x}"]) == [REPLACED, "?"]
    put(layers.original, f"perf-cache/.build-id/{key[:2]}/{key[2:]}/elf")
    assert layers.chains(build_id=key) == LAYERS


def test_each_unusable_file_has_its_reason():
    os.mkfifo("pipe")
    Path("empty").touch()
    names = ["missing", "pipe", "empty", "."]
    answers = ask(f"open {Path(name).absolute()}" for name in names)
    assert "was not found" in answers[0] and "--symfs" in answers[0]
    assert all("ELF file" in answer for answer in answers[1:])


def test_modules_are_shared_and_old_ones_freed():
    layers = Layers()
    shutil.copy(layers.path, "twin")
    again = f"open {Path('twin').absolute()} {layers.build_id}"
    answers = ask([f"open {layers.path}", f"open {another_build()}", again])
    assert answers == ["ok 1", "ok 2", "ok 1"]
    others = [f"open /missing/{number}" for number in range(100)]
    assert ask([f"open {layers.path}", *others, again])[-1] == "ok 102"


@pytest.mark.parametrize("change", [os.remove, lambda path: os.replace("other", path)])
def test_open_module_outlives_its_file(change):
    layers = Layers()
    shutil.copy(another_build(), "other")
    with conversation() as say:
        say(f"open {layers.path}")
        change(layers.path)
        assert chains_now(say, layers) == LAYERS


@pytest.mark.parametrize("flags", [(), ("-Wl,--build-id=none",)])
@pytest.mark.parametrize("warm", [False, True])
@pytest.mark.parametrize("size", [0, 5000, None])
def test_file_overwritten_in_place_gives_no_names(size, warm, flags):
    layers = Layers(*flags)
    os.utime(layers.path, (1, 1))
    with conversation() as say:
        say(f"open {layers.path}")
        if warm:
            assert chains_now(say, layers) == LAYERS
        layers.path.write_bytes(another_build(*flags).read_bytes()[:size])
        assert chains_now(say, layers) == {("?",)}
        assert say(f"unwind {layers.hidden.start:x}") == "?"
        assert "overwritten" in say("problem")
        shutil.copy(layers.original, layers.path)
        say(f"open {layers.path}")
        assert chains_now(say, layers) == LAYERS


def test_debug_file_cut_short_gives_no_names():
    layers = Layers()
    layers.move_debug_info("layers.debug")
    with conversation() as say:
        say(f"open {layers.path}")
        assert chains_now(say, layers) == LAYERS
        os.truncate("layers.debug", 0)
        assert chains_now(say, layers) == {("?",)}


def test_deleted_program_is_read_from_its_process():
    layers = Layers()
    with running(layers.path) as process, conversation("--live") as say:
        layers.path.unlink()
        assert say(f"open {layers.path} {layers.build_id} {process.pid}") == "ok 1"
        assert chains_now(say, layers) == LAYERS


def test_container_has_its_own_files_and_perf_map():
    contain = ["unshare", "--map-root-user", "--mount", "--pid", "--fork"]
    need(subprocess.run([*contain, "true"]).returncode == 0, "user namespaces")
    layers = Layers()
    layers.move_debug_info("layers.debug")
    script = (
        "mount -t tmpfs none /tmp && cp layers layers.debug /tmp && "
        "echo 1000 10 contained >/tmp/perf-1.map && exec /tmp/layers"
    )
    with conversation("--live") as say:
        with running(*contain, "sh", "-c", script) as process:
            pid = int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())
            assert say(f"open /tmp/layers {layers.build_id} {pid}") == "ok 1"
            assert chains_now(say, layers) == LAYERS
            say(f"process {pid}")
        assert say("jit 1008") == "contained"


def test_vdso_is_ours_only_when_that_is_known():
    assert ask(["open [vdso]"], "--live") == ["ok 1"]
    assert "not known" in ask(["open [vdso]"])[0]
    assert "not known" in ask([f"open [vdso] {'ab' * 20}"], "--live")[0]
    names = ask(["open [vdso]", *(f"name {at:x}" for at in range(0, 8192, 4))], "--live")
    assert any(name.endswith("_clock_gettime") for name in names)


@pytest.fixture
def server(monkeypatch):
    """Answers debuginfod's requests from the folder "served", once `server.gate` is open."""
    gate, asked, requests = threading.Event(), threading.Event(), []
    sign = os.path.abspath("asked")

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            asked.set()
            open(sign, "w").close()
            gate.wait()
            self.directory = "served"
            with suppress(ConnectionError):  # the client may have given up
                super().do_GET()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.gate, server.asked, server.requests = gate, asked, requests
        monkeypatch.setenv("DEBUGINFOD_URLS", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        gate.set()
        server.shutdown()


def test_live_names_do_not_wait_for_a_download(server):
    layers = Layers()
    layers.move_debug_info(f"served/buildid/{layers.build_id}/debuginfo")
    with conversation("--live") as say:
        say(f"open {layers.path}")
        assert chains_now(say, layers) == layers.grouped()
        assert say("await 0") == "1 0"
        server.gate.set()
        assert say("await 30") == "0 1"
        assert chains_now(say, layers) == LAYERS


def test_exit_abandons_a_download_without_marking_the_file_as_missing(server):
    layers = Layers()
    tool("strip", layers.path)
    with conversation("--live") as say:
        say(f"open {layers.path}")
        assert chains_now(say, layers) == layers.grouped()
        assert server.asked.wait(30)
    assert not Path("debuginfod-cache", layers.build_id, "debuginfo").exists()


def test_exit_does_not_wait_for_a_client_that_cannot_be_stopped(server, monkeypatch):
    shutil.copy(program("silent_debuginfod.c", "-shared", "-fPIC"), "libdebuginfod.so.1")
    layers = Layers()
    tool("strip", layers.path)
    monkeypatch.setenv("LD_LIBRARY_PATH", os.getcwd())
    with conversation("--live") as say:
        say(f"open {layers.path}")
        assert chains_now(say, layers) == layers.grouped()
        wait_until(Path("asked").exists, "the client is asked")


@pytest.mark.parametrize(
    "variable, folder",
    [
        ("DEBUGINFOD_CACHE_PATH", "."),
        ("XDG_CACHE_HOME", "debuginfod_client"),
        ("HOME", ".cache/debuginfod_client"),
        ("HOME", ".debuginfod_client_cache"),
    ],
)
def test_file_downloaded_earlier_is_used_at_once(server, monkeypatch, variable, folder):
    layers = Layers()
    layers.move_debug_info(f"{folder}/{layers.build_id}/debuginfo")
    monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", "")
    monkeypatch.setenv("XDG_CACHE_HOME", "")
    monkeypatch.setenv("HOME", "/nonexistent")
    monkeypatch.setenv(variable, os.getcwd())
    assert layers.chains("--live") == LAYERS
    assert server.requests == []


def record_loop(stripping, command=("./app",)):
    """Records a program whose debug file only the server has. Returns the stacks and messages."""
    whole = program("stacks/named_loop.c", "-DNAME=first_loop", f"-Wl,--build-id=0x{'5a' * 20}")
    put(whole, f"served/buildid/{'5a' * 20}/debuginfo")
    tool("strip", stripping, "-o", "app", whole)
    messages = myself().record("--", *command).stderr
    return folded(), messages


def test_recording_is_renamed_when_a_download_arrives(server):
    server.gate.set()
    assert share(record_loop("--strip-all")[0], "main", "first_loop") > 50


def test_recording_tells_of_a_slow_download_only_if_names_are_missing(server):
    # cflame does not wait for this download, so the command must outlast the request.
    until_asked = ("sh", "-c", "./app; until [ -e asked ]; do sleep 0.1; done")
    stacks, messages = record_loop("--strip-debug", until_asked)
    assert share(stacks, "main", "first_loop") > 50
    assert server.asked.is_set() and "download" not in messages
    assert "debuginfod-find" in record_loop("--strip-all")[1]


def test_server_that_timed_out_is_not_asked_again(server, monkeypatch):
    monkeypatch.setenv("DEBUGINFOD_TIMEOUT", "1")
    monkeypatch.setenv("DEBUGINFOD_RETRY_LIMIT", "0")
    ask([f"open /missing/one {'11' * 20}", f"open /missing/two {'22' * 20}"])
    assert server.requests == [f"/buildid/{'11' * 20}/executable"]


def test_finished_recording_downloads_the_binary_too(server):
    server.gate.set()
    layers = Layers()
    layers.move_debug_info(f"served/buildid/{layers.build_id}/debuginfo")
    layers.path.rename(f"served/buildid/{layers.build_id}/executable")
    assert layers.chains(build_id=layers.build_id) == LAYERS


def test_wrong_file_from_a_server_is_not_used(server):
    server.gate.set()
    layers = Layers()
    tool("strip", layers.path)
    put(another_build(), f"served/buildid/{layers.build_id}/debuginfo")
    assert layers.chains() == layers.grouped()
    assert server.asked.is_set()


def assert_damage_is_survived(binary, sections, rounds):
    """Spoils a few bytes at a time. The probe must answer every question, and end well."""
    whole, generator = Path(binary).read_bytes(), random.Random(1)
    start, _, size = section_of(binary, ".text")
    parts = [section_of(binary, name)[1:] for name in sections]
    parts += [(0, 800), (len(whole) - 2400, 2400)]
    damaged = Path("damaged").absolute()
    named = 0
    with conversation("--lines") as say:
        for _ in range(rounds):
            offset, length = generator.choice(parts)
            content = bytearray(whole)
            for _ in range(generator.choice([1, 4, 30])):
                spoilt = generator.choice([0, 1, 0x7F, 0x80, 0xFF, generator.randrange(256)])
                content[offset + generator.randrange(length)] = spoilt
            if generator.random() < 0.05:
                del content[generator.randrange(len(content)):]
            damaged.unlink(missing_ok=True)
            damaged.write_bytes(content)
            assert say(f"open {damaged}")
            for command in generator.choices(["name", "name", "unwind", "go"], k=40):
                named += "|" in say(f"{command} {start + generator.randrange(-200, size):x}")
    assert named > rounds


ROUNDS = int(os.environ.get("CFLAME_DAMAGE_ROUNDS", 200))
NATIVE_SECTIONS = ".symtab .strtab .eh_frame .eh_frame_hdr .rela.plt .plt .dynamic".split()
DWARF_SECTIONS = ".debug_info .debug_abbrev .debug_rnglists .debug_line .debug_str".split()


@pytest.mark.parametrize("compiler, flag", [("g++", "-g"), ("clang++", "-g"), ("g++", "-gz")])
def test_damaged_native_files(compiler, flag):
    binary = program("inlined.cc", flag, "-Wl,--build-id=none", compiler=compiler)
    assert_damage_is_survived(binary, NATIVE_SECTIONS + DWARF_SECTIONS * 2, ROUNDS)


def test_damaged_go_files():
    tool("go", "build", "-ldflags=-s -w", PROGRAMS / "inlined.go")
    assert_damage_is_survived("inlined", [".gopclntab", ".noptrdata"], ROUNDS // 4)
