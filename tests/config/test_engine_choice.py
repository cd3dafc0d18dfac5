import json
from pathlib import Path

import pytest

from mtt_tui.config.engine_choice import choose_engine
from mtt_tui.config.layers import layered
from mtt_tui.config.options import RunOptions

MIX_CONFIG = {
    "urls": {"nlu": "127.0.0.1:1", "asr": "127.0.0.1:1"},
    "credentials": {"oauth_enabled": False},
    "asr": {},
    "nlu": {"model_uri": "urn:model"},
}
PROJECT = '[run]\nnlu_engine = "staging"\n[nlu.staging]\nkind = "rasa"\nurl = "http://127.0.0.1:1"\n'


@pytest.mark.parametrize(
    ("files", "flags", "kind", "mode"),
    [
        ([], {}, "local", None),
        (["config.json"], {}, "mix", "asr+nlu"),
        (["config.json"], {"train": Path("t")}, "local", None),
        (["config.json"], {"nlu_engine": "mix"}, "mix", "asr+nlu"),
        (["config.json", "mtt.toml"], {}, "rasa", None),
        (["config.json", "mtt.toml"], {"config": Path("config.json")}, "mix", "asr+nlu"),
        (
            ["config.json", "mtt.toml"],
            {"config": Path("config.json"), "nlu_engine": "staging"},
            "rasa",
            "asr+nlu",
        ),
        (["mtt.toml"], {"train": Path("t")}, "local", None),
        (["mtt.toml"], {"model": Path("m.mtt-model")}, "local", None),
        ([], {"model": Path("m.tar.gz")}, "rasa", None),
    ],
)
def test_which_engine(files, flags, kind, mode):
    for name in files:
        Path(name).write_text(PROJECT if name == "mtt.toml" else json.dumps(MIX_CONFIG))
    layers = layered(RunOptions(truth=Path("truth.tsv"), **flags))
    assert (choose_engine("nlu", layers).kind, layers.options.mode) == (kind, mode)


def test_flags_override_the_project_file(bench, mtt):
    engine = bench.nlu({"hi": {"intent": "greet", "confidence": 0.3}})
    Path("mtt.toml").write_text(f'[run]\nnlu_engine = "{engine}"\nthreshold = 0.5\ntreshold = 1\n')
    truth = bench.truth(("hi", "greet"))
    result = mtt("run", truth)
    assert result.status == 1 and "Did you mean `run.threshold`?" in result.err
    assert mtt("run", truth, "--threshold", "0.2").status == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[run]\nmode = nlu\n", "mtt.toml:2:8"),
        ('[run]\nthreshold = "high"\n', "a number from 0 to 1"),
        ('nlu = "rasa"\n', "[nlu.NAME]"),
        ("format = 2\n", "Upgrade mtt"),
        ('[run]\nnlu_engine = "a"\n[nlu.a]\nkind = "http"\n', "needs `url`"),
        ('[run]\nnlu_engine = "a"\n[nlu.a]\nkind = "http"\nurl = "${NO_SUCH}"\n', "${NO_SUCH} is not set"),
        ('[run]\nnlu_engine = "a"\n[nlu.a]\nkind = "http"\nurl = "x"\ntimeout = "5"\n', "must be a number"),
    ],
)
def test_a_bad_project_file_is_explained(bench, mtt, text, message):
    Path("mtt.toml").write_text(text)
    result = mtt("run", bench.truth(("hi", "greet")))
    assert result.status == 2 and message in result.err
