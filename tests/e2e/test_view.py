"""cflame-view, in a real terminal."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from harness import BIN, SANITIZED, parse_folded, run
from samples import perf_text
from tmux import LEFT, RIGHT, WHEEL_DOWN, tmux  # noqa: F401 (a fixture)

# flake8: noqa: F811

STACKS = """\
app;main;parse;alloc 1000
app;main;parse;lex 2000
app;main;render;paint;alloc 3000
app;main;render 1990
app;main;render;tiny;speck 10
app;idle 2000
"""

# A sanitizer would report a crash.
SIGNALS = ["INT", "TERM", "HUP", "QUIT", "ABRT", "USR1"] + ([] if SANITIZED else ["SEGV"])

GRAPH = (
    "▏all",
    "▏app",
    "▏idle           ▏main",
    "                ▏parse                  ▏render",
    "                ▏alloc  ▏lex            ▏paint",
    "                                        ▏alloc",
)


@pytest.fixture
def view(tmux):
    Path("app.folded").write_text(STACKS)
    tmux.run("cflame-view", "app.folded")
    tmux.expect_rows(*GRAPH)
    return tmux


def test_first_screen_of_a_file(view):
    assert view.screen().split("\n") == [
        " Flame  Top  Bottom-up  Calls".ljust(69) + "app.folded",
        *GRAPH,
        *[""] * 10,
        " all",
        " 100% · 10,000",
        " ? help  q quit  Tab view  Enter zoom  / search  c calls  s save",
        "",
    ]
    view.quit()


def test_in_the_middle_of_a_pipe(tmux):
    Path("app.folded").write_text(STACKS)
    tmux.start("gzip < app.folded | cflame-view --echo --sorted | cat > echoed")
    tmux.expect_rows("▏main".ljust(64) + "▏idle")
    tmux.expect("standard input")
    tmux.quit()
    assert parse_folded(Path("echoed").read_text()) == parse_folded(STACKS)


def test_what_is_echoed_is_reversed_if_the_view_was(tmux):
    Path("old").write_text("main;leaf 1\n")
    for inputs, counts in ("old", "1"), ("--diff old old", "1 1"):
        tmux.start(f"cflame-view --echo --reverse {inputs} > echoed")
        tmux.expect_rows("▏leaf", "▏main")
        tmux.quit()
        assert Path("echoed").read_text() == f"leaf;main {counts}\n"


def test_moving_and_zooming(view):
    view.keys("j", "Down", "j")
    view.expect_rows(" render", " 50.0% · 5,000 · self 19.9%")
    view.keys("h", "Enter", "j")
    view.expect_rows("▏main", "▏parse", "▏alloc".ljust(27) + "▏lex")
    view.expect_rows(" lex", " 20.0% · 2,000 · 66.7% of zoom · self 20.0%")
    view.keys("BSpace")
    view.expect_rows("▏main", "▏parse".ljust(30) + "▏render")
    view.keys("Escape")
    view.expect_rows(*GRAPH)
    view.keys("G")
    view.expect_rows(" alloc", " 30.0% · 3,000 · self 30.0%")
    view.keys("g")
    view.expect_rows(" all")


def test_mouse(view):
    view.mouse(LEFT, 20, 4)
    view.expect_rows(" parse", " 30.0% · 3,000")
    view.mouse(LEFT, 39, 4)
    view.expect_rows("▏main", "▏parse")
    view.mouse(RIGHT, 1, 1)
    view.expect_rows(*GRAPH)
    view.mouse(LEFT, 9, 0)
    view.expect("▾Self")
    view.mouse(WHEEL_DOWN, 9, 9)
    view.expect_rows(" render")


def test_search_reaches_frames_narrower_than_a_column(view):
    view.keys("/", "alloc|speck", "Enter")
    view.expect(r"/alloc\|speck  40.1%")
    for selection in (" 30.0% · 3,000 · self 30.0%", " 10.0% · 1,000 · self 10.0%"):
        view.keys("n")
        view.expect_rows(" alloc", selection)
    view.keys("n")
    view.expect_rows("▏tiny", "▏speck")
    view.keys("N")
    view.expect_rows(*GRAPH)
    view.keys("/", "a(", "Enter")
    view.expect("missing closing parenthesis")


def test_enter_in_a_filtered_table_takes_the_row_that_is_shown(view):
    view.keys("Tab")
    view.expect(r"Function\n +40.0% +4,000 +40.0% +4,000 +█+ +alloc\n.* idle\n.* lex\n.* render")
    view.keys("1", "/", "^pa", "Enter")
    view.expect(r"Function\n.* paint\n.* parse\n\n")
    view.keys("j", "Enter")
    view.expect("/parse  30.0%")
    view.expect_rows(*GRAPH)


def test_callers_callees_and_bottom_up(view):
    view.keys("j", "j", "j", "c")
    view.expect(r"50.0%.* render\n\n Callers\n.* main\n\n Callees\n +30.0%.* paint\n +0.1%.* tiny")
    view.keys("j", "j", "Enter")
    view.expect(r"paint\n\n Callers\n +30.0%.* render\n\n Callees\n +30.0%.* alloc")
    view.keys("Escape")
    view.expect(r"render\n\n Callers")
    view.keys("BTab")
    view.expect_rows(
        "▏alloc                          ▏idle           ▏lex            ▏render",
        "▏paint                  ▏parse  ▏app            ▏parse          ▏main",
    )


def test_saving_the_zoomed_view(view):
    view.keys("j", "j", "j", "h", "Enter", "s", "part.folded", "Enter")
    view.expect("wrote part.folded")
    zoomed = "app;main;parse;alloc 1000\napp;main;parse;lex 2000\n"
    assert Path("part.folded").read_text() == zoomed
    view.keys("s", "part.svg", "Enter")
    view.expect("wrote part.svg")
    assert run("cflame-collapse", "part.svg").stdout == zoomed

    view.keys("s", "app.folded", "Enter")
    view.expect("Replace it")
    view.keys("n", "s", "nowhere/x.txt", "Enter")
    view.expect("No such file")
    assert Path("app.folded").read_text() == STACKS


def test_typing_beyond_ascii(tmux):
    Path("app.folded").write_text("app;größe 1\napp;日本語 3\n")
    tmux.run("cflame-view", "app.folded")
    tmux.expect("▏日本語")
    tmux.keys("/", "日本é", "BSpace", "Enter")
    tmux.expect("/日本 +75")
    tmux.keys("s", "größe.folded", "Enter")
    tmux.expect("wrote größe.folded")
    assert Path("größe.folded").read_text() == Path("app.folded").read_text()
    tmux.quit()


def test_diff_shows_what_was_removed_too(tmux):
    Path("old").write_text("main;kept 40\nmain;dropped 20\n")
    Path("new").write_text("main;kept 60\nmain;added 20\n")
    tmux.run("cflame-view", "--diff", "old", "new")
    tmux.expect_rows("▏added          ▏dropped        ▏kept")
    tmux.keys("j", "j")
    tmux.expect_rows(" kept", " +50.0% · 40 → 60 · self 75.0%")
    tmux.keys("Tab")
    tmux.expect(r"new +\+20 .* added\n +gone +-20 .* dropped\n +\+50.0% +\+20 .* kept")
    tmux.quit()


def test_diff_leaves_noise_uncoloured(tmux):
    names = "doubles", "steady", "wobbles"
    for path, counts in ("old", (200, 200, 200)), ("new", (400, 200, 230)):
        Path(path).write_text(perf_text([("t 1/1", *stack) for stack in zip(names, counts)]))
    tmux.run("cflame-view", "--diff", "old", "new")
    row = tmux.expect(r"^.*doubles.*wobbles", "-e")[0]
    fills = [re.findall(r"\[48;5;(\d+)m", row[:row.index(name)])[-1] for name in names]
    assert fills[0] != fills[1] == fills[2]
    tmux.quit()


def test_resizing_down_to_almost_nothing(view):
    view.resize(20, 5)
    view.expect_rows(" Flame   app.folded", "▏all", "▏app", "▏   ▏main", " 100% all · 10,000")
    view.keys("G")
    view.expect_rows("    ▏ ▏lex▏paint", "          ▏alloc", "", " 30.0% alloc")
    view.resize(1, 1)
    view.keys("Tab", "?", "j", "Escape", "Tab", "Tab", "Tab", "r")
    view.resize(80, 20)
    view.expect_rows(*GRAPH)
    view.keys("?")
    view.expect("search with a regular expression")
    view.keys("q")
    view.quit()


def test_names_are_shown_and_not_obeyed(tmux):
    Path("odd").write_bytes("a\033]2;pwned\a\033[2Jb 1\n日本語のとても長い名前の関数です日本語の名前 1\n".encode())
    tmux.run("cflame-view", "odd")
    tmux.expect_rows(
        "▏" + r"a\033]2".ljust(39) + "▏日本語のとても長い名前の関数です日本語…",
        "▏" + r"pwned\007\033[2Jb",
    )
    assert "pwned" not in tmux.ask("pane_title")
    tmux.quit()


@pytest.mark.parametrize(
    "environment, present, absent",
    [
        ("COLORTERM=truecolor", r"\[48;2;109;40;217m", r"48;5"),
        ("TERM=xterm-256color", r"\[48;5;92m", r"48;2"),
        ("TERM=screen", r"\[45m", r"48;"),
        ("NO_COLOR=1 COLORTERM=truecolor", r"\[1;7m", r"48;|\[4[0-7]m"),
    ],
)
def test_colour_depths(tmux, environment, present, absent):
    Path("app.folded").write_text(STACKS)
    tmux.start(f"{environment} cflame-view app.folded")
    tmux.expect("q quit")
    tmux.expect(present, "-e")
    tmux.expect(rf"\A(?![\s\S]*({absent}))", "-e")
    tmux.quit()


@pytest.mark.parametrize("name", SIGNALS)
def test_signals_give_the_terminal_back(view, name):
    number = signal.Signals[f"SIG{name}"]
    os.kill(view.pid(), number)
    if name == "INT":  # the shell gives up on the rest of the line
        view.expect(r"^\$")
        assert view.terminal_modes()[0] == view.modes[0]
    else:
        assert view.finish() == 128 + number


def test_suspending(view):
    view.keys("C-z")
    view.expect("status1=1[45]")
    assert view.terminal_modes() == (view.modes[0], Path("modes").read_bytes())
    view.keys("Enter", "fg", "Enter")
    view.expect_rows(*GRAPH)
    view.keys("j")
    view.expect_rows(" app")


def test_errors_leave_the_terminal_alone(tmux):
    Path("empty").touch()
    for line, words in [
        ("cflame-view missing", "No such file"),
        ("cflame-view empty", "no samples"),
        ("cflame-view", "give a file"),
        ("TERM=dumb cflame-view empty", "--format text"),
    ]:
        tmux.start(line)
        assert tmux.finish() == 2 and words in tmux.scrollback


def test_without_a_terminal():
    result = run("cflame-view", input=STACKS, status=2, start_new_session=True)
    assert "no terminal" in result.stderr and "--format text" in result.stderr
    report = run("cflame-view", "--format", "text", input=STACKS, start_new_session=True)
    assert "alloc" in report.stdout


def test_only_its_users_load_curses():
    users = {
        command.name
        for command in BIN.iterdir()
        if b"libncurses" in subprocess.run(["ldd", command], capture_output=True).stdout
    }
    assert users == {"cflame", "cflame-view"}
