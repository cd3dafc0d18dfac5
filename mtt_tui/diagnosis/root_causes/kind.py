"""What a kind of root cause is: one class, with its test, its words and its remedy."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import ClassVar, NamedTuple

from mtt_tui.diagnosis.root_causes.examination import Examination, Unproven
from mtt_tui.diagnosis.root_causes.finding import Evidence, Finding
from mtt_tui.diagnosis.root_causes.knowledge import Knowledge
from mtt_tui.diagnosis.root_causes.survey import Survey
from mtt_tui.model.answers import Transcript
from mtt_tui.model.verdicts import Verdict
from mtt_tui.runs.scored import ScoredRun


class Teaching(Enum):
    """The changes to the training data that mtt can make with no person."""

    VALUES = auto()
    CASES = auto()


class Suggestion(NamedTuple):
    rank: int
    """Where several fit a failure, the lowest is taken."""
    explain: Callable[[int], Finding | None]


class RootCauseKind:
    """A subclass overrides any of the tests, and is listed in `KINDS`."""

    key: ClassVar[str]
    """Stored with runs, and shown in JSON."""
    sentence: ClassVar[str]
    """Of the findings that share no `headline`. Their commonest subjects follow it."""
    remedy: ClassVar[str]
    heading: ClassVar[str]
    """Of the list of its findings' subjects."""
    teaching: ClassVar[Teaching | None] = None
    """The remedy as mtt tries it."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.run = knowledge, knowledge.run

    @classmethod
    def of_intent(cls, survey: Survey, verdict: Verdict, fold: str) -> Finding | None:
        """The test before any probe, for a wrong intent. It may look only at the two intents."""
        return None

    @classmethod
    def of_entities(cls, survey: Survey, verdict: Verdict, fold: str) -> Finding | None:
        """The same for a case whose entities alone are wrong. Both are made anew whenever a run is read."""
        return None

    async def prove(self, failure: Examination) -> Finding | None:
        """The test by probes, for a case that fails on its text."""
        return None

    def most_probes(self, position: int) -> int:
        """That `prove` may ask."""
        return 0

    def of_speech(self, position: int, heard: Transcript, verdict: Verdict) -> Finding | None:
        """The test for a case that passes on its transcription, and fails on what ASR heard."""
        return None

    def suggest(self, unproven: Unproven) -> Iterator[Suggestion]:
        """The test for what probes leave, which can only make a root cause likely."""
        yield from ()

    @classmethod
    def sentence_for(cls, run: ScoredRun, evidence: Evidence) -> str:
        return cls.sentence

    @classmethod
    def shown(cls, subject: str) -> str:
        return subject
