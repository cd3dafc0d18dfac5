"""Whole runs from a config.json. The built-in baseline plays Mix's model, so its own run is the yardstick."""

import json
from pathlib import Path

from mtt_tui.engines.local_nlu.model_file import load_model, model_at
from mtt_tui.formats.audio.wav import read_clip
from mtt_tui.formats.load import load_dataset
from tests.engines.mix.answers import asr_heard, asr_status, from_prediction
from tests.engines.mix.configs import write_config
from tests.engines.mix.stand_in import MODEL, SECRET
from tests.paths import SAMPLE

QUICK = {"rate_limit": 1000, "retry_sleep_s": 0}
NLU = {"model_uri": MODEL, **QUICK}


def serve_baseline(mix, mtt, truth, project):
    """Returns the baseline's verdicts."""
    assert mtt("train", "nlu", "--nlu", project, "--out", "models").status == 0
    assert mtt("run", truth, "--model", "models", "--out", "direct").status in (0, 1)
    model, _, _ = load_model(model_at(Path("models")))
    mix.interpret = lambda text: from_prediction(model.predict(text))
    return verdicts("direct")


def verdicts(folder):
    cases = json.loads(Path(folder, "out.json").read_text())["cases"]
    return [(case["status"], case["intent"]["got"], case["entities"]) for case in cases]


def assert_no_secret(mix, outcome):
    files = [path for path in Path("run").rglob("*") if path.is_file()]
    assert files
    for content in (outcome.out.encode(), outcome.err.encode(), *(path.read_bytes() for path in files)):
        assert not [secret for secret in (SECRET, *mix.tokens) if secret.encode() in content]


def test_the_mix_sample_runs_across_token_expiries(mix, mtt, shared):
    truth = shared / "mix/mtt-sample/truth.tsv"
    expected = serve_baseline(mix, mtt, truth, shared / "mix/trsx/nuance-travel.en-US.trsx")
    mix.uses_per_token = 8
    outcome = mtt("run", truth, "-c", write_config(mix, nlu=NLU), "--out", "run", "--json")
    assert outcome.json["engines"]["nlu"].startswith("Mix trips at ")
    assert (verdicts("run"), len(expected), len(mix.tokens)) == (expected, 21, 3)
    assert_no_secret(mix, outcome)


def test_the_bundled_sample_runs_through_asr_and_nlu_across_token_expiries(mix, mtt):
    truth = SAMPLE / "truth.tsv"
    expected = serve_baseline(mix, mtt, truth, SAMPLE / "project.trsx")
    said = {read_clip(SAMPLE / "audio" / case.audio).pcm: case.text for case in load_dataset(truth).cases}
    mix.recognise = lambda audio: [asr_heard(said[audio]), asr_status(200)]
    mix.uses_per_token = 25
    config = write_config(mix, requests_concurrent=5, nlu=NLU, asr={**QUICK, "real_time": False})
    outcome = mtt("run", truth, "-c", config, "--out", "run", "--json")
    assert [outcome.json[key] for key in ("mode", "word_error_rate", "asr_fallbacks")] == ["asr+nlu", 0, 0]
    assert (verdicts("run"), len(mix.tokens), mix.adapted) == (expected, 6, set())
    assert all(request.result for request in mix.nlu_requests)
    assert_no_secret(mix, outcome)


def test_a_server_that_echoes_secrets_fails_its_rows_and_gives_nothing_away(mix, mtt, bench):
    mix.interpret = lambda text: {"status": {"code": 400, "details": f"bad {SECRET} {[*mix.tokens]}"}}
    truth = bench.truth(("hi", "iGreet"))
    outcome = mtt("run", truth, "-c", write_config(mix, nlu=NLU), "--out", "run", "--json")
    assert (outcome.status, outcome.json["transactions"]["server_failed"]) == (3, 1)
    assert_no_secret(mix, outcome)


def test_the_rate_limit_costs_no_answer(mix, mtt, bench):
    mix.rate_limit = 2
    truth = bench.truth(*((f"hi {number}", "iGreet") for number in range(4)))
    assert mtt("run", truth, "-c", write_config(mix, nlu=NLU)).status == 0


def test_the_flag_adapts_profiles_and_the_run_says_so(mix, mtt):
    config = write_config(mix, nlu=None, asr={**QUICK, "real_time": False})
    outcome = mtt("run", SAMPLE / "truth.tsv", "-c", config, "--limit", 1, "--adapt-speakers")
    assert mix.adapted == {"linda"}
    assert "adapts the stored speaker profiles" in " ".join((outcome.out + outcome.err).split())
