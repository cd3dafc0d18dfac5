"""`report.html` of 100,000 cases made from HWU64, in Chromium: python -m tests.benchmarks.reports"""

import random
import sys
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.base import EngineInfo
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.answers import Entity, Prediction, Stage
from mtt_tui.reports.overview import findings
from mtt_tui.runs.record import Activity, RunRecord
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.store import AnswerWriter, RunStore
from mtt_tui.workflows.report import write_reports
from tests.benchmarks.large_set import TRAINING
from tests.benchmarks.targets import Figure, report
from tests.reports.browser import opened

SIZE = 100_000
ERROR_RATE = 0.15


def found_entities(case, chance):
    return tuple(
        Entity(
            "other" if chance.random() < ERROR_RATE else each.name, each.literal, None, each.start, each.end
        )
        for each in case.entities
    )


def stored_run(folder):
    chance = random.Random(0)
    samples = load_dataset(TRAINING).cases
    cases = [
        replace(case, text=f"{case.text} {line}", line=line)
        for line, case in enumerate(islice(cycle(samples), SIZE), 2)
    ]
    record = RunRecord(RunSpec(Path("hwu64.tsv")), "2000-01-01T00:00:00+00:00", nlu=EngineInfo("simulated"))
    RunStore(folder).create(record, cases)
    with AnswerWriter(folder, Activity) as writer:
        for position, case in enumerate(cases):
            intent = chance.choice(samples).intent if chance.random() < ERROR_RATE else case.intent
            answer = Prediction(case.text, intent, chance.random(), found_entities(case, chance))
            writer.add(position, Stage.NLU, answer)
    return ScoredRun.load(folder, ended=True)


def page():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_reports(findings(stored_run(folder)), folder)
        with opened(folder / "report.html") as shown:
            loaded = shown.evaluate("performance.getEntriesByType('navigation')[0].loadEventEnd") / 1000
            searched = max(_seconds_to_search(shown, words) for words in ("alarm", "play music"))
    yield Figure("report.html, 100,000 cases, loading", loaded, most=3)
    yield Figure("report.html, 100,000 cases, a search", searched, most=1)


def _seconds_to_search(shown, words):
    before, began = shown.inner_text("#range"), time.perf_counter()
    shown.fill("#search", words)
    assert shown.inner_text("#range") != before
    return time.perf_counter() - began


PARTS = {"page": page}


def figures(names=PARTS):
    for name in names:
        yield from PARTS[name]()


if __name__ == "__main__":
    sys.exit(report(figures()))
