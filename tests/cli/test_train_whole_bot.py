"""Plain `mtt train` hands over to Rasa."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def rasa(monkeypatch):
    """Puts a shell script on PATH under that name."""
    path = Path("bin/rasa").absolute()
    path.parent.mkdir()
    monkeypatch.setenv("PATH", str(path.parent))

    def install(script):
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    return install


@pytest.mark.parametrize(
    "flags",
    [[], ["-vv", "--data", "nlu", "core", "-c", "my config.yml", "--dry-run", "--finetune", "--out=x"]],
)
def test_rasa_gets_every_flag_and_gives_the_status(mtt, rasa, flags):
    rasa('printf "%s\\n" "$@" > asked; exit 8')
    assert mtt("train", *flags).status == 8
    assert Path("asked").read_text().splitlines() == ["train", *flags]


def test_the_flag_that_names_rasa_is_not_passed_on(mtt, rasa):
    other = rasa('echo "$@" > asked').rename("other")
    assert mtt("train", "--force", "--rasa", other).status == 0
    assert Path("asked").read_text() == "train --force\n"


def test_without_rasa_it_names_the_ways_out(mtt, rasa):
    outcome = mtt("train")
    assert outcome.status == 2
    assert all(words in outcome.err for words in ("no `rasa` on PATH", "--rasa PATH", "`mtt train nlu`"))


@pytest.mark.parametrize("words", [["--help"], ["nlu"], ["--quiet", "core"]])
def test_help_and_the_parts_are_not_handed_over(mtt, rasa, words):
    rasa("echo > asked")
    mtt("train", *words)
    assert not Path("asked").exists()


def test_a_rasa_that_is_mtt_does_not_loop(mtt, rasa):
    rasa(f'exec "{sys.executable}" -m mtt_tui "$@" 2> said')
    assert mtt("train").status == 2
    assert "only calls mtt again" in Path("said").read_text()


def test_rasa_ends_with_mtt(rasa):
    rasa(f"""exec "{sys.executable}" -c 'import os, time; print(os.getpid(), flush=True); time.sleep(60)'""")
    with subprocess.Popen([sys.executable, "-m", "mtt_tui", "train"], stdout=subprocess.PIPE) as process:
        trainer = int(process.stdout.readline())
        process.terminate()
        assert process.wait() == 143
    with pytest.raises(ProcessLookupError):
        os.kill(trainer, 0)
