"""Runs each test in its own temporary directory, and prints the totals at the end."""

from pathlib import Path

import pytest

pytest.register_assert_rewrite("process")


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def pytest_unconfigure(config: pytest.Config) -> None:
    stats = config.pluginmanager.getplugin("terminalreporter").stats
    passed, failed, errors, skipped = (
        len(stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped")
    )
    print(f"{passed} passed, {failed + errors} failed" + f", {skipped} skipped" * (skipped > 0))
