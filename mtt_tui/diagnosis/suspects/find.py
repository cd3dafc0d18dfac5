"""Applies the rules, to a run or to a file alone."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING

from mtt_tui.diagnosis.nearest import Nearest
from mtt_tui.diagnosis.suspects.intents import confident_answers, conflicts
from mtt_tui.diagnosis.suspects.suspicion import Evidence, Finding, Suspicion, SuspicionKind
from mtt_tui.diagnosis.suspects.typos import typos
from mtt_tui.diagnosis.suspects.unannotated import unannotated
from mtt_tui.formats.audio.flaws import WORDINGS, flaw_sentence
from mtt_tui.model.answers import Answers, Prediction
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.modes import Mode
from mtt_tui.model.outcomes import Status
from mtt_tui.model.verdicts import Verdict

if TYPE_CHECKING:
    from mtt_tui.runs.scored import ScoredRun

_FEWEST_OF_A_REAL_LABEL = 3


def find_suspects(run: "ScoredRun", nearest: Nearest | None = None) -> dict[int, list[Suspicion]]:
    """By position. It changes nothing, so it can run in a thread; pass the same `nearest` each time."""
    recordings = _recordings(run) if run.rules.mode.uses_asr else ()
    if not run.record.spec.mode.uses_nlu:
        return _by_position(recordings)
    samples, listed = (run.training.samples, run.training.listed) if run.training else ((), ())
    evidence = Evidence(tuple(run.cases), samples, listed, dict(_verdicts_on_text(run)), _unanswered(run))
    confident = confident_answers(evidence, nearest or Nearest(run))
    return _by_position(
        chain(typos(evidence), unannotated(evidence), conflicts(evidence), confident, recordings)
    )


def suspects_in_file(dataset: Dataset) -> dict[int, list[Suspicion]]:
    """By position, what can be told without an engine."""
    evidence = Evidence(dataset.cases, listed=dataset.lexicon.listed())
    return _by_position(chain(typos(evidence), unannotated(evidence)))


def _unanswered(run: "ScoredRun") -> set[str]:
    """The labels that the engine cannot give. One that only a row or two have may itself be the slip."""
    from mtt_tui.diagnosis.root_causes.survey import Survey

    survey = Survey.of(run)
    uses = Counter(case.intent for case in run.cases)
    expected = {name for name in run.rules.intents if name not in survey.answered_intents}
    is_lacking = (name for name in expected if survey.has_training and not survey.samples_of(name, ""))
    lacking = {name for name in is_lacking if uses[name] >= _FEWEST_OF_A_REAL_LABEL}
    responses = {name for name in expected if "/" in name and not survey.selects_responses}
    return lacking | responses | ({survey.unlearned} if survey.unlearned else set())


def _recordings(run: "ScoredRun") -> Iterator[Finding]:
    from mtt_tui.diagnosis.recordings import harmful_flaw

    for position in range(len(run.cases)):
        if flaw := harmful_flaw(run, position):
            reason = f"{flaw_sentence(flaw)} {WORDINGS[flaw].remedy}"
            yield position, Suspicion(SuspicionKind.AUDIO, reason, f"clip: {WORDINGS[flaw].state}")


def _verdicts_on_text(run: "ScoredRun") -> Iterator[tuple[int, Verdict]]:
    """An answer to misheard words says nothing about the labels."""
    from mtt_tui.scoring.readings import chosen_reading

    for position, (case, answers, verdict) in enumerate(
        zip(run.cases, run.answers, run.verdicts, strict=True)
    ):
        if verdict is None or verdict.status is Status.SERVER_FAILED:
            continue
        if (
            verdict.mode is Mode.NLU
            or verdict.status is Status.PASSED
            or _was_asked_on_text(answers, verdict)
        ):
            yield position, verdict
        elif isinstance(answers.nlu_on_text, Prediction):
            yield position, chosen_reading(case, answers.nlu_on_text, run.rules).verdict()


def _was_asked_on_text(answers: Answers, verdict: Verdict) -> bool:
    return verdict.blame == "nlu" and answers.nlu_on_text is None


def _by_position(findings: Iterable[Finding]) -> dict[int, list[Suspicion]]:
    found: dict[int, list[Suspicion]] = {}
    for position, suspicion in sorted(findings, key=lambda finding: finding[0]):
        if suspicion not in found.setdefault(position, []):
            found[position].append(suspicion)
    return found
