import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("mtt che", "check"),
        ("mtt test nlu --cross", "--cross-validation"),
        ("mtt run --mode asr+", "asr+nlu"),
        ("mtt run tru", "truth.tsv"),
    ],
)
def test_bash_completes(mtt, line, offered):
    Path("truth.tsv").touch()
    Path("script").write_text(mtt("completion", "bash").out)
    words = f"COMP_WORDS=({line}); COMP_CWORD={line.count(' ')}"
    press_tab = f'source ./script; {words}; _shtab_mtt; echo "${{COMPREPLY[@]}}"'
    assert subprocess.check_output(["bash", "-c", press_tab], text=True).split() == [offered]


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_the_flags_of_sub_commands(mtt, shell):
    assert "cross-validation" in mtt("completion", shell).out


def test_a_mistyped_command_is_named_unless_it_is_a_file(mtt):
    outcome = mtt("chek", "truth.tsv")
    assert outcome.status == 2 and "Did you mean `mtt check`?" in outcome.err
    Path("chek").touch()
    assert "Did you mean" not in mtt("chek").err
