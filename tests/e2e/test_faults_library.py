"""Each allocation and thread fails in turn inside libcflame, whose host must come to no harm."""

import pytest

from faults import outcomes, with_faults
from harness import BUILD, ROOT, program, run

pytestmark = with_faults

LINKED = (f"-I{ROOT}/lib/cflame", BUILD / "lib" / "libcflame.a")
REFUSALS = "Cannot allocate memory\n", "Resource temporarily unavailable\n"


def test_spans():
    right = b"compile(main.c) 1\n", b"compile(parser.c);parse 1\n"
    for outcome in outcomes([program(ROOT / "examples" / "spans.c", *LINKED)], "memory"):
        if outcome.status == 0:
            calls = run("cflame-collapse", "--weight", "samples", "--span-arguments",
                        input=outcome.files["spans.mm_profdata"]).stdout
            assert calls.count(b"\n") == 4 and all(line in calls for line in right)
        else:
            assert outcome.status == 1 and outcome.stderr.endswith(REFUSALS)


@pytest.mark.parametrize("kind", ["memory", "thread"])
def test_the_sampler(kind):
    for outcome in outcomes([program(ROOT / "examples" / "sampler.c", *LINKED)], kind):
        if outcome.status == 0:
            assert b";main" in run("cflame-collapse", input=outcome.files["sorting.perf"]).stdout
        else:
            assert outcome.status == 1 and outcome.stderr.endswith(REFUSALS)
