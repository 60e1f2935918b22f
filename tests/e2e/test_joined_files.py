"""Text files that were joined with cat."""

import pytest
from harness import run

TEXTS = {
    "folded": "# a comment\nshop;main;work 5\n",
    "folded, with no comment": "shop;main;work 5\n",
    "perf": "shop 1 1.000000: 5 cycles:\n\t1 work (/a)\n\t2 main (/a)\n\n",
    "perf, with a header": "# ========\nshop 1 1.000000: 5 cycles:\n\t1 work (/a)\n",
    "dtrace": "\n  shop\n              shop`work+0x1\n              shop`main+0x2\n    5\n",
    "streamed dtrace": "S 1 2 shop\n              shop`work+0x1\n5\n",
    "bpftrace": "@[\n    work+1\n    main+2\n, shop]: 5\n",
}


@pytest.mark.parametrize("kind", TEXTS)
def test_a_byte_order_mark_in_the_middle_changes_nothing(kind):
    marked = run("cflame-collapse", input=f"\ufeff{TEXTS[kind]}".encode() * 2)
    assert marked.stdout.startswith(b"shop;") and marked.stdout.endswith(b"work 10\n")
    assert marked.stdout.count(b"\n") == 1 and not marked.stderr
