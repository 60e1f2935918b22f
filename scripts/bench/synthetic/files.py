"""One shape at one size, as a file in any format that cflame reads."""

import functools
import shlex
from dataclasses import dataclass
from pathlib import Path

from scripts.bench.bench import Bench
from scripts.bench.synthetic import measureme, perf_data, shapes, text

PRINTED = {
    "perf": text.perf_script,
    "dtrace": text.dtrace,
    "bpftrace": text.bpftrace,
    "folded": text.folded,
}
RECORDED = {"perf-data": perf_data.file_layout, "perf-pipe": perf_data.pipe_layout}
MADE_FROM_PERF_TEXT = {
    "pprof": "cflame-render --format pprof",
    "svg": "cflame-render --format svg",
    "gzip": "gzip -1",
    "zstd": "zstd",
}
FORMATS = [*PRINTED, *RECORDED, "measureme", *MADE_FROM_PERF_TEXT]


@dataclass
class Files:
    bench: Bench
    folder: Path
    shape: str
    size: str

    @functools.cached_property
    def profile(self) -> shapes.Profile:
        return shapes.generate(self.shape, self.size)

    def path(self, format: str) -> Path:
        """Makes the file, unless the folder has it."""
        path = self.folder / f"{self.shape}-{self.size}.{format}"
        if not path.exists():
            partial = path.with_name(f"{path.name}.partial")
            self.write(format, partial)
            partial.rename(path)
        return path

    def write(self, format: str, path: Path) -> None:
        if format in MADE_FROM_PERF_TEXT:
            source, target = shlex.quote(str(self.path("perf"))), shlex.quote(str(path))
            self.bench.execute(f"{MADE_FROM_PERF_TEXT[format]} < {source} > {target}")
            return
        if format in RECORDED:
            # The binary must be older than the recording, or it would seem to have been replaced.
            pieces = list(RECORDED[format](self.profile, path.with_suffix(".so")))
        elif format in PRINTED:
            pieces = [piece.encode() for piece in PRINTED[format](self.profile)]
        else:
            pieces = list(measureme.pages(self.profile))
        with path.open("wb") as file:
            file.writelines(pieces)
