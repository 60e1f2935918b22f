"""Installing, and the man pages and completions that are made from the option tables."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, PORTABLE, ROOT, SANITIZED, need, run
from tmux import tmux  # noqa: F401 (a fixture)

COMMANDS = ["cflame", "cflame-collapse", "cflame-render", "cflame-diff", "cflame-view"]

only_usual_build = pytest.mark.skipif(SANITIZED or PORTABLE, reason="others are not installed")


def output_of(*command, **options):
    need(shutil.which(command[0]), command[0])
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout + result.stderr


def make(*arguments):
    environment = {name: value for name, value in os.environ.items() if "MAKE" not in name}
    return output_of("make", "-s", "-C", ROOT, f"BUILD={os.path.relpath(BUILD, ROOT)}", *arguments,
                     env=environment, umask=0o077)


def options_in_help(command):
    found = set(re.findall(r"^  (?:-\w, |    )(--[\w-]+)", run(command, "--help").stdout, re.M))
    assert {"--output", "--focus", "--version"} <= found
    return found


def save_completions(command, shell, name):
    Path(name).write_text(run(command, "--completions", shell).stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_man_page_has_every_option_and_no_warning(command):
    page = output_of("groff", "-man", "-ww", "-Tascii", "-P-cbou",
                     input=run(command, "--manual").stdout)
    assert "warning" not in page and re.search(rf"NAME\n +{command} +- +[a-z]", page)
    assert options_in_help(command) <= set(re.findall(r"--[\w-]+", page))


@pytest.mark.parametrize("command", COMMANDS)
def test_bash_offers_every_option(command):
    save_completions(command, "bash", "script")
    script = 'COMP_WORDS=($0 --) COMP_CWORD=1; . ./script; _$0 $0 -- $0; echo "${COMPREPLY[@]}"'
    offered = output_of("bash", "-c", script, command)
    assert set(offered.split()) == options_in_help(command)


@pytest.mark.parametrize("command", COMMANDS)
def test_fish_completes_options_and_their_values(command):
    def offered(line):
        text = output_of("fish", "--no-config", "-c", f"source script; complete -C '{line}'",
                         env={**os.environ, "HOME": os.getcwd()})
        return {row.split("\t")[0] for row in text.splitlines()}

    save_completions(command, "fish", "script")
    assert options_in_help(command) <= offered(f"{command} --")
    assert {"name", "none"} <= offered(f"{command} --group-by n")


@pytest.mark.parametrize("command", COMMANDS)
def test_zsh_gets_a_specification_of_each_option(command):
    save_completions(command, "zsh", "script")
    given = output_of("zsh", "-fc", '_arguments() { print -rl -- "$@" }; . ./script')
    assert set(re.findall(r"^\*(--[\w-]+)", given, re.M)) == options_in_help(command)
    assert re.search(r"^\*--group-by=\[.*\]:WHAT:\(name process thread none\)$", given, re.M)


SHELLS = {
    "bash": ". ./cflame.bash",
    "bash-completion": ". /usr/share/bash-completion/bash_completion; . ./cflame.bash",
    "zsh": "zsh -f",
    "fish": "HOME=$PWD fish --no-config -C 'set fish_autosuggestion_enabled 0; "
            "function fish_prompt; echo \"\\$ \"; end; source cflame.fish'",
}

# What is typed before Tab, and what Tab adds.
TYPED = [
    ("cflame --call-g", "raph"),
    ("cflame --format sp", "eedscope"),
    ("cflame --format=sp", "eedscope"),
    ("cflame --recorder py", "-spy"),
    ("cflame -o only-f", "ile"),
    ("cflame --symfs only-", "dir"),
    ("cflame cflame-coll", "apse"),
    ("cflame -F 99 --label a=b --format=svg cflame-coll", "apse"),
    ("cflame -q -- cflame-coll", "apse"),
    ("cflame -q ./only-f", "ile"),
    ("cflame -q cat only-f", "ile"),
    ("cflame cat --call-g", ""),
]


@pytest.mark.parametrize("name", SHELLS)
def test_tab_completes_in_a_real_shell(tmux, name):  # noqa: F811
    shell = name.split("-")[0]
    save_completions("cflame", shell, "_cflame" if shell == "zsh" else f"cflame.{shell}")
    Path("only-file").touch(0o755)
    Path("only-dir").mkdir()
    tmux.resize(100, 40)
    tmux.keys(SHELLS[name], "Enter")
    if shell == "zsh":
        tmux.keys("PS1='$ '; fpath+=$PWD; autoload compinit; compinit -u -D", "Enter")
    tmux.keys("echo re''ady", "Enter")
    tmux.expect("^ready")
    for number, (typed, added) in enumerate(TYPED):
        tmux.keys(typed, "Tab", f" #{number}")
        line = tmux.expect(rf"^\$ (.*) #{number}$")[1]
        assert line.rstrip("=/ ") == typed + added
        tmux.keys("C-u")


def assert_works(prefix):
    for command in COMMANDS:
        assert output_of(prefix / "bin" / command, "--version").startswith(f"{command} ")
    for recorder in ("perf", "preload"):
        output_of(prefix / "bin" / "cflame", "--recorder", recorder, "-o", "out.folded",
                  "awk", "BEGIN { for (i = 0; i < 3000000; i++) sum += i }")
        assert "awk;" in Path("out.folded").read_text()


@only_usual_build
def test_an_installation_works_and_uninstall_removes_only_it():
    stage = Path("stage").resolve()
    prefix = stage / "opt" / "tools"
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin" / "other").touch()
    make("install", f"DESTDIR={stage}", "PREFIX=/opt/tools")
    assert_works(prefix)
    assert all(path.stat().st_mode & 0o004 for path in prefix.rglob("*"))
    assert (prefix / "share" / "man" / "man1" / "cflame-diff.1").exists()

    make("uninstall", f"DESTDIR={stage}", "PREFIX=/opt/tools")
    assert [path for path in stage.rglob("*") if not path.is_dir()] == [prefix / "bin" / "other"]
    assert not list(stage.rglob("cflame"))


@only_usual_build
@pytest.mark.parametrize("setting, place", [
    ("PREFIX=~/my tools", "my tools"),
    ("PREFIX={relative}/tools", "tools"),
    ("DESTDIR={relative}/my stage", "my stage/usr/local"),
])
def test_paths_with_a_tilde_or_a_blank_or_no_root(setting, place, monkeypatch):
    monkeypatch.setenv("HOME", os.getcwd())
    setting = setting.format(relative=os.path.relpath(".", ROOT))
    make("install", setting)
    assert Path(place, "bin", "cflame").exists()
    assert "prefix=/" in Path(place, "lib", "pkgconfig", "cflame.pc").read_text()
    make("uninstall", setting)
    assert all(path.is_dir() for path in Path().rglob("*"))


@only_usual_build
def test_the_debian_package_names_its_libraries_and_works():
    make("deb")
    package = max(BUILD.glob("cflame_*.deb"), key=os.path.getmtime)
    depends = output_of("dpkg-deb", "--field", package, "Depends")
    assert "libc6" in depends and "libdw1" in depends
    output_of("dpkg-deb", "--extract", package, "root")
    assert_works(Path("root/usr").resolve())
    assert Path("root/usr/share/doc/cflame/notices/libiberty-dev").stat().st_size

    binaries = [*Path("root/usr/bin").iterdir(), *Path("root/usr/lib").rglob("*.so*")]
    linking = output_of("readelf", "--dynamic", *binaries)
    assert not re.search(r"RPATH|RUNPATH|libgcc_s|libstdc|libatomic", linking)
