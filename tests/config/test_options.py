"""One table gives the flags, the keys of mtt.toml, and what is stored."""

import argparse
import json
from dataclasses import fields
from pathlib import Path

import pytest

from mtt_tui.cli.run_options import add_run_options, run_options
from mtt_tui.config import options as table
from mtt_tui.config.options import RunOptions
from mtt_tui.config.project_file import read_project_file
from mtt_tui.runs import codec

IN_FILE = [option for option in table.OPTIONS.values() if option.in_file]
EXAMPLES = {"TEXT": "x", "LIST": "x", "COUNT": 2, "WHOLE": 0, "AMOUNT": 1.5, "SHARE": 0.5, "MODE": "asr"}


def example(option):
    if option.kind is table.SWITCH:
        return not option.usage.startswith("--no-")
    examples = EXAMPLES | {"ENCODING": "cp1250", "NORMALISER": "whisper", "PATH": str(Path("x").absolute())}
    return next(value for kind, value in examples.items() if getattr(table, kind) is option.kind)


def toml(text):
    Path("mtt.toml").write_text(f"[run]\n{text}\n")
    return Path("mtt.toml")


def test_every_option_is_a_field_and_every_field_an_option():
    assert set(table.OPTIONS) == {each.name for each in fields(RunOptions)}


@pytest.mark.parametrize("option", IN_FILE, ids=lambda option: option.name)
def test_a_key_means_what_its_flag_means_and_survives_storing(option):
    value = example(option)
    file = read_project_file(toml(f"{option.name} = {json.dumps(value)}"))
    assert not file.problems and getattr(file.defaults, option.name) is not None
    assert codec.stored_options(json.loads(codec.encode(file.defaults))) == file.defaults
    if option.flags:
        add_run_options(parser := argparse.ArgumentParser())
        words = [option.flags[-1], *([] if option.kind is table.SWITCH else [str(value)])]
        assert run_options(parser.parse_args(words)) == file.defaults


@pytest.mark.parametrize("option", IN_FILE, ids=lambda option: option.name)
def test_a_wrong_type_names_the_key(mtt, bench, option):
    toml(f"{option.name} = {{ a = 1 }}")
    done = mtt("run", bench.truth(("hi", "greet")))
    assert done.status == 2 and f"`{option.name}` under [run] must be" in done.err


def test_an_option_of_one_command_line_is_named_as_such():
    assert "command line only" in read_project_file(toml('out = "run"')).problems[0].message


@pytest.mark.parametrize("command", ["run truth.tsv", "test nlu -u truth.tsv --no-plot"])
def test_gates_and_limits_of_the_file_take_effect(mtt, bench, command):
    bench.truth(("hi", "greet"), ("bye", "leave"), ("so", "other"))
    toml(f'nlu_engine = "{bench.nlu({"hi": {"intent": "greet"}})}"\nlimit = 2\nfail_under = "pass_rate=90%"')
    done = mtt(*command.split(), "--json")
    assert (done.status, done.json["transactions"]["count"], done.json["gates"][0]["value"]) == (1, 2, 0.5)
    Path("mtt.toml").write_text(Path("mtt.toml").read_text().replace("90%", "10%"))
    assert mtt("resume").status == 1
    assert mtt(*command.split()).status == 0
    assert mtt(*command.split(), "--fail-under", "pass_rate=60%").status == 1


def test_failing_on_prediction_errors_keeps_the_gates_of_the_file(mtt, bench):
    toml('fail_over = "transactions.count=0"')
    flags = ("--nlu-engine", bench.nlu({}), "--fail-on-prediction-errors", "--no-plot", "--json")
    done = mtt("test", "nlu", "-u", bench.truth(("hi", "other")), *flags)
    assert (done.status, [gate["passed"] for gate in done.json["gates"]]) == (1, [False, True])
