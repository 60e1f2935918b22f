"""cflame.mk, installed and included as a user would, with real recordings."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BIN, PORTABLE, ROOT, need, program, public_folder, run

pytestmark = pytest.mark.skipif(PORTABLE, reason="the portable build does not record with perf")


@pytest.fixture
def changing():
    need(shutil.which("perf"), "perf")
    return program("changing.c")


@pytest.fixture
def make(changing):
    # The make that runs the tests must not pass its own options and variables down.
    environment = {name: value for name, value in os.environ.items() if "MAKE" not in name}
    environment["PATH"] = f"{BIN}{os.pathsep}{environment['PATH']}"
    prefix = public_folder() / "installed"
    install = ["make", "-s", "-C", ROOT, "install-makefile", f"PREFIX={prefix}"]
    subprocess.run(install, env=environment, check=True)
    Path("Makefile").write_text(
        "CFLAME_NEEDS = built\nCFLAME_RUNS = 5\nCFLAME_LIMIT = 20%\n"
        f"CFLAME_RUN = ./built $(VERSION) briefly\nVERSION = old\ninclude cflame.mk\n"
        f"built:\n\tcp {changing} $@\n"
    )

    def call(*arguments, status=0):
        command = ["make", "-I", prefix / "include", *arguments]
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert result.returncode == status, result.stdout + result.stderr
        return result

    return call


def test_a_real_program_changes_in_exactly_the_ways_that_it_should(changing):
    for version in "old", "new":
        run("cflame", "-o", f"{version}.svg", "--", changing, version)
    result = json.loads(run("cflame-diff", "--format=json", "old.svg", "new.svg").stdout)
    totals = {function["name"]: function["total"] for function in result["functions"]}
    assert totals["halves"]["percent"] == pytest.approx(-50, abs=10)
    verdicts = [totals[name]["verdict"] for name in ("halves", "removed", "added")]
    assert verdicts == ["shrank", "removed", "new"]
    assert totals["unchanged"]["verdict"] in ("same", "noise")


def test_flamegraph_builds_the_program_and_is_not_the_default_goal(make):
    make()
    assert Path("built").exists() and not Path("flamegraph.svg").exists()
    Path("built").unlink()
    make("flamegraph")
    assert "halves" in Path("flamegraph.svg").read_text()


def test_perf_check_against_a_saved_baseline(make):
    assert "make baseline" in make("perf-check", status=2).stderr
    assert "passed" in make("-j2", "baseline", "perf-check").stdout
    make("baseline", "CFLAME_RUN=false", status=2)
    assert len(os.listdir("cflame-runs/baseline")) == 5
    assert "most of all in unchanged" in make("perf-check", "VERSION=slow", status=2).stderr
    assert "failed" in Path("cflame-runs/diff.md").read_text()


def test_perf_check_runs_two_programs_in_turns(make):
    Path("logged").write_text('printf "$1 " >>order; exec ./built $1 briefly\n')
    make("perf-check", "CFLAME_RUN_BEFORE=sh logged old", "CFLAME_RUN=sh logged new")
    assert Path("order").read_text() == "old new new old old new new old old new "


def test_settings_that_cannot_work_are_refused(make):
    assert "at least 5" in make("baseline", "CFLAME_RUNS=3", status=2).stderr
    assert "set CFLAME_RUN" in make("flamegraph", "CFLAME_RUN=", status=2).stderr
    assert "CFLAME_DIR is empty" in make("baseline", "CFLAME_DIR=", status=2).stderr
