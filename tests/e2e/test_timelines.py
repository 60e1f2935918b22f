"""What the speedscope and trace formats share. tests/browser opens them in their viewers."""

import json

import pytest
from harness import run

pytestmark = pytest.mark.parametrize("form", ["speedscope", "trace"])


def sample(thread, tid, function):
    return f"{thread} 7/{tid} 1.00{tid}: 1000000 cpu-clock:\n\t10 {function} (/app)\n\n"


def test_any_name_gives_valid_json(form):
    text = run("cflame-render", "--format", form, input=b'"a"\\\x01\xff 1\n').stdout.decode()
    assert json.dumps('"a"\\\x01�') in json.dumps(json.loads(text))


@pytest.mark.parametrize(
    "options", [("--ignore", "secret"), ("--hide", "secret"), ("--rename", "secret=x")]
)
def test_what_a_filter_removes_is_gone(form, options):
    samples = sample("open", 8, "work") + sample("secret", 9, "secret_work")
    text = run("cflame-render", "--format", form, *options, input=samples).stdout
    assert "work" in text and "secret" not in text
    assert ("filters left 50" in text) == (options[0] == "--ignore")


@pytest.mark.parametrize("folded, cause", [("a;b 1 2\n", "differential"), ("a;b 0\n", "all 0")])
def test_what_cannot_be_shown_is_refused(form, folded, cause):
    result = run("cflame-render", "--format", form, input=folded, status=2)
    assert cause in result.stderr and not result.stdout
