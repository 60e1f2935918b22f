"""What all end-to-end tests share. Each test runs in an empty folder of its own."""

import pytest

pytest.register_assert_rewrite("recording", "sampling")

from pyroscope import server  # noqa: E402, F401
from recording import account, shared_folder, sudoer  # noqa: E402, F401 (fixtures)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
