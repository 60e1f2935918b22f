"""What all end-to-end tests share. Each test runs in an empty folder of its own."""

import signal

import pytest

pytest.register_assert_rewrite("recording", "sampling")

from pyroscope import server  # noqa: E402, F401
from recording import account, shared_folder, sudoer  # noqa: E402, F401 (fixtures)


def pytest_configure():
    """A run in the background or under nohup ignores these, and its commands would inherit that."""
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
