"""The programs that the benchmarks record."""

import shutil
import subprocess
import sys
from pathlib import Path

NAMES = ("c++", "cpython", "g++")
COMPILER = ("g++", "-std=c++23", "-O2", "-g")
WORKLOADS = Path(__file__).with_name("workloads")


def prepare(name: str, folder: Path) -> list[str]:
    """Puts what a program needs in `folder`, and returns the command that runs it there."""
    shutil.copytree(WORKLOADS, folder, dirs_exist_ok=True)
    if name == "cpython":
        # The system's interpreter, since every user can run it. python3-dbg adds its debug info.
        return [shutil.which("python3", path="/usr/bin") or sys.executable, "job.py"]
    if name == "g++":
        return [*COMPILER, "-c", "containers.cc", "-o", "/dev/null"]
    if not (folder / "containers").exists():
        compiler = [*COMPILER, "containers.cc", "-o", "containers"]
        subprocess.run(compiler, cwd=folder, check=True)
    return ["./containers"]
