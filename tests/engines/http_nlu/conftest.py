from pathlib import Path

import pytest
import tomlkit


@pytest.fixture
def run(mtt):
    """Runs truth.tsv into `out`, against an HTTP engine with these settings in mtt.toml."""

    def call(url, *flags, **settings):
        engine = {"kind": "http", "url": url, "retry_sleep": 0.001, **settings}
        Path("mtt.toml").write_text(tomlkit.dumps({"nlu": {"ours": engine}}))
        return mtt("run", "truth.tsv", "--nlu-engine", "ours", "--out", "out", "--json", *flags)

    return call
