"""Which of a run's clips are themselves at fault."""

from rapidfuzz import fuzz, process

from mtt_tui.diagnosis.query import is_failure
from mtt_tui.formats.audio.flaws import WORDINGS, Flaw
from mtt_tui.model.answers import Transcript
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.normalise import normalise

_FEWEST_ERRORS = 3
_SURE = 0.7
# Likeness of letters, out of 100. A mishearing still sounds like what was said.
_ALIKE, _SAME = 70, 92
_MARGIN = 10


def flaw_of(run: ScoredRun, position: int) -> Flaw | None:
    """What the sound gave away, or else what the words that were heard do."""
    heard, verdict, spec = run.answers[position].asr, run.verdicts[position], run.record.spec
    if not (isinstance(heard, Transcript) and verdict and verdict.words):
        return None
    if heard.flaw and heard.flaw in WORDINGS:
        return Flaw(heard.flaw)
    # A speech program says the row's words, and noise makes a recogniser invent others.
    if spec.voice or spec.condition or verdict.words.total < _FEWEST_ERRORS:
        return None
    return Flaw.OTHER_WORDS if _says_other_words(run, position, heard) else None


def harmful_flaw(run: ScoredRun, position: int) -> Flaw | None:
    """Only where ASR got a word wrong, or the case fails."""
    verdict = run.verdicts[position]
    matters = verdict and verdict.words and (verdict.words.total or is_failure(run, position))
    return flaw_of(run, position) if matters else None


def _says_other_words(run: ScoredRun, position: int, heard: Transcript) -> bool:
    """ASR is sure of something unlike the row, or heard what another row says."""
    language = run.rules.language
    said, got = normalise(run.cases[position].text, language), normalise(heard.text, language)
    likeness = fuzz.ratio(said, got)
    # Part of the row is what a recogniser that stops early gives.
    if not said or (len(got) < len(said) and fuzz.partial_ratio(said, got) >= _SAME) or not got:
        return False
    if likeness < _ALIKE and (heard.confidence or 0) >= _SURE:
        return True
    least = max(_SAME, likeness + _MARGIN)
    rows = (normalise(case.text, language) for case in run.cases)
    return least <= 100 and process.extractOne(got, rows, scorer=fuzz.ratio, score_cutoff=least) is not None
