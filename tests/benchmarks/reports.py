"""The reports of 100,000 cases made from HWU64, and their page in Chromium.

python -m tests.benchmarks.reports
"""

import random
import resource
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.base import EngineInfo
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.answers import Stage
from mtt_tui.reports.overview import findings
from mtt_tui.reports.write import write_reports
from mtt_tui.runs.record import Activity, RunRecord
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.store import RunStore
from mtt_tui.runs.writer import AnswerWriter
from tests.benchmarks.scoring_speed import ERROR_RATE, SIZE, answered, timed
from tests.paths import SHARED_DATA
from tests.reports.browser import opened


def stored_run(folder):
    chance = random.Random(0)
    samples = load_dataset(SHARED_DATA / "benchmarks/hwu64/train.yml").cases
    cases = [
        replace(case, text=f"{case.text} {line}", line=line)
        for line, case in enumerate(islice(cycle(samples), SIZE), 2)
    ]
    record = RunRecord(RunSpec(Path("hwu64.tsv")), "2000-01-01T00:00:00+00:00", nlu=EngineInfo("simulated"))
    RunStore(folder).create(record, cases)
    with AnswerWriter(folder, Activity) as writer:
        for position, case in enumerate(cases):
            intent = chance.choice(samples).intent if chance.random() < ERROR_RATE else case.intent
            answer = replace(answered(case, chance).nlu, intent=intent, confidence=chance.random())
            writer.add(position, Stage.NLU, answer)
    return ScoredRun.load(folder, ended=True)


def browse(html):
    with opened(html) as page:
        loaded = page.evaluate("performance.getEntriesByType('navigation')[0].loadEventEnd")
        print(f"page loaded in {loaded / 1000:.2f} s: {page.inner_text('#range')}")
        for words in ("alarm", "play music"):
            start = time.perf_counter()
            page.fill("#search", words)
            print(f"search for {words!r} in {time.perf_counter() - start:.2f} s: {page.inner_text('#range')}")


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run = stored_run(folder)
        found = timed("find causes and suspects", lambda: findings(run))
        before = peak_megabytes()
        timed("write the reports", lambda: write_reports(found, folder))
        print(f"peak memory {before:.0f} MB before writing, {peak_megabytes():.0f} MB after")
        for path in sorted(folder.iterdir()):
            print(f"{path.name:<42}{path.stat().st_size / 1e6:6.1f} MB")
        browse(folder / "report.html")


if __name__ == "__main__":
    main()
