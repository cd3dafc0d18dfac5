from pathlib import Path

import pytest

from mtt_tui.reports.overview import findings
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.workflows.report import write_reports


@pytest.fixture
def trips(bench, mtt):
    """A run with, in order: a pass, two wrong intents, a missed entity, and a server error."""
    truth = bench.truth(
        ("fly to Oslo", "book", {"city": "Oslo"}),
        ("drop my booking", "cancel"),
        ("forget the trip", "cancel", {}, "bob"),
        ("🙂🙂 from Lima to Porto", "book", {"origin": "Lima", "city": "Porto"}),
        ("is it late", "status"),
    )
    engine = bench.nlu(
        {
            "fly to Oslo": {"intent": "book", "entities": [["city", "Oslo"]]},
            "🙂🙂 from Lima to Porto": {"intent": "book", "entities": [["city", "Porto"]]},
            "is it late": {"error": "HTTP 500"},
            "$default": {"intent": "book", "confidence": 0.42},
        }
    )
    assert (
        mtt("run", truth, "--nlu-engine", engine, "--fail-under", "pass_rate=0.9", "--out", "run").status == 3
    )
    return Path("run")


@pytest.fixture
def with_known(trips):
    """The same run, reported again with its first failure marked as known."""
    run = ScoredRun.load(trips)
    run.known[1] = "ticket <42>"
    write_reports(findings(run), trips)
    return trips


@pytest.fixture
def spoken(bench, mtt):
    """ASR mishears the first clip, hears nothing in the second, and fails on the third."""
    truth = bench.truth(("book a flight", "book"), ("book a seat", "book"), ("book a trip", "book"))
    asr = bench.asr({"1.wav": {"text": "cook a flight"}, "2.wav": {"text": ""}, "3.wav": {"error": "busy"}})
    nlu = bench.nlu({"cook a flight": {"intent": "recipe"}, "$default": {"intent": "book"}})
    mtt("run", truth, "--mode", "asr+nlu", "--asr-engine", asr, "--nlu-engine", nlu, "--out", "run")
    return Path("run")


@pytest.fixture
def run_of(bench, mtt):
    """Runs one failing case for each text, which is also the engine's intent and its entity's value."""

    def call(texts):
        quoted = ['"' + text.encode(errors="ignore").decode().replace('"', '""') + '"' for text in texts]
        rows = [f'{cell}\t"wanted"\t"{{}}"\n' for cell in quoted]
        Path("truth.tsv").write_text("transcription\tintent\tannotation\n" + "".join(rows))
        answer = {"intent": " ".join(texts), "entities": [[text, "", text] for text in texts]}
        outcome = mtt("run", "truth.tsv", "--nlu-engine", bench.nlu({"$default": answer}), "--out", "run")
        assert outcome.status == 1, outcome.err
        return Path("run")

    return call
