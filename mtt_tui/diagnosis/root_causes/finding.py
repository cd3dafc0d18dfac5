"""What is known of one failure's root cause, and how a run stores it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from mtt_tui.diagnosis.query import is_failure
from mtt_tui.model.annotations import Json
from mtt_tui.runs import codec
from mtt_tui.runs.database import FILE_NAME
from mtt_tui.runs.scored import ScoredRun

FORMAT = 1
EDITION = 2
"""Of the kinds' tests. Raise it when one was found to pass false causes."""

Evidence = Literal["proven", "likely"]


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str | None
    """The `key` of a kind of root cause; `None` where nothing was found."""
    evidence: Evidence = "proven"
    reason: str = ""
    """Of this case, in a sentence. It holds the user's words."""
    subjects: tuple[str, ...] = ()
    """What it shares with other cases of its kind: entities, a word, a change."""
    passes_as: str = ""
    """The least changed text that passed, whether or not that proves anything."""
    values: tuple[int, ...] = ()
    """The indexes of the entities that are new to the engine."""
    answer: str | None = None
    """The wrong answer that it is about."""
    headline: str = ""
    """Names the thing that is wrong. Findings that share one are a root cause of their own."""
    remedy: str = ""
    """In place of its kind's."""


def stored(run: ScoredRun, name: str) -> Json:
    """One of `run.probed`. What a later mtt stored is left aside: the probes give it again."""
    found = run.probed[name]
    return found if found and found.get("format") == FORMAT else None


def as_stored(findings: Mapping[int, Finding | Json], probes: int) -> Json:
    return json.loads(
        codec.encode({"format": FORMAT, "edition": EDITION, "probes": probes, "cases": findings})
    )


def is_outdated(run: ScoredRun) -> bool:
    """Whether its root causes were found by tests that have since been made stricter."""
    return bool((explanation := stored(run, "explanation")) and explanation.get("edition", 1) < EDITION)


def probed_finding(run: ScoredRun, position: int) -> Finding | None:
    """`None` unless the case was probed, and still fails as it did then."""
    explanation = stored(run, "explanation")
    data = explanation and explanation["cases"].get(str(position))
    if not data or not is_failure(run, position) or run.cases[position] != run.as_run_cases[position]:
        return None
    with codec.readable("The run's root causes are damaged. Explain it again.", run.folder / FILE_NAME):
        finding = _read(dict(data))
    return finding if finding.answer == run.wrong_answer(position) else None


_read = codec.reader(Finding, subjects=tuple, values=tuple)
