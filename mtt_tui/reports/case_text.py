"""One case as plain text, to paste into a ticket."""

from collections import Counter
from collections.abc import Iterator

from mtt_tui.diagnosis.recordings import harmful_flaw
from mtt_tui.model.answers import NoAnswer, Transcript
from mtt_tui.model.cases import Case
from mtt_tui.model.outcomes import Outcome
from mtt_tui.model.verdicts import Verdict
from mtt_tui.reports.shown import ABSENT
from mtt_tui.reports.side_by_side import Line, side_by_side
from mtt_tui.reports.transcript import first_wrong_facts
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.explain import mismatch_summary
from mtt_tui.scoring.stories import UNLIKELY_INTENT
from mtt_tui.text.display import counted, visible

BLAME = {
    "clip": "The clip: NLU gets the true transcription right",
    "asr": "ASR: NLU gets the true transcription right",
    "nlu": "NLU: it fails on the true transcription too",
}


def case_as_text(run: ScoredRun, position: int) -> str:
    """It holds no control character but its own line ends, so it is safe to paste into a terminal."""
    case, verdict = run.cases[position], run.verdicts[position]
    label = run.rules.mode.nouns[0] if case.story else "said" if run.record.spec.mode.uses_asr else "text"
    facts = [(label, case.text), *heard_and_decided(run, position)]
    if verdict and verdict.confidence is not None and not verdict.rejection:
        facts.append(("confidence", f"{verdict.confidence:.3f}"))
    if position in run.repeats.others:
        facts += repeat_facts(run, position)
    facts += _background(run, position)
    lines = [f"{run.place(position)}: {outcome(run, position)}"]
    lines += [f"{label:<11}{content}" for label, content in facts]
    if verdict and (compared := side_by_side(case, verdict, run.rules)):
        lines += ["", *map(_compared, compared)]
    return "\n".join(map(visible, lines)) + "\n"


def outcome(run: ScoredRun, position: int) -> str:
    """`passed`, or what went wrong, on one line."""
    verdict = run.asked_verdict(position)
    return outcome_of(run.cases[position], verdict) if verdict else "not asked yet"


def outcome_of(case: Case, verdict: Verdict) -> str:
    if verdict.unscored:
        why = "not confirmed" if case.is_unchecked else "nothing to check"
        why = "; ".join(verdict.unchecked_reasons) or why
        return "deleted" if case.deleted else f"unscored: {why}"
    if verdict.passed_with_warnings:
        return f"passed after {UNLIKELY_INTENT}"
    mismatch = mismatch_summary(case, verdict)
    if verdict.outcome is not Outcome.ASR_FALLBACK:
        return mismatch or "passed"
    fault = (
        f"ASR failed: {' '.join((verdict.error or '').split())}" if verdict.asr_error else "ASR heard nothing"
    )
    return f"{fault.rstrip('.')}; on the transcription, {mismatch or 'NLU is right'}"


def heard_and_decided(run: ScoredRun, position: int) -> list[tuple[str, str]]:
    """What ASR heard, or what a story's bot went on."""
    mode = run.rules.mode
    return list(
        first_wrong_facts(run, position) if mode.uses_bot else hearing(run, position) if mode.uses_asr else ()
    )


def hearing(run: ScoredRun, position: int) -> Iterator[tuple[str, str]]:
    """What ASR made of the clip, and which engine is to blame."""
    heard = run.answers[position].asr
    if isinstance(heard, Transcript):
        yield "heard", heard.text if heard.text.strip() else "(nothing)"
    elif isinstance(heard, NoAnswer):
        yield "ASR failed", heard.reason
    if blame := blamed(run, position):
        yield "blame", BLAME[blame]


def repeat_facts(run: ScoredRun, position: int) -> Iterator[tuple[str, str]]:
    """How the case fared when the engine answered otherwise."""
    others = Counter(outcome_of(run.cases[position], each) for each in run.other_verdicts(position))
    for words, count in others.items():
        yield "unsteady", f"another answer in {count} of {counted(run.repeats.times - 1, 'repeat')}: {words}"


def blamed(run: ScoredRun, position: int) -> str | None:
    """A key of `BLAME`. ASR is not blamed for what it made of a flawed clip."""
    verdict = run.verdicts[position]
    blame = verdict.blame if verdict else None
    return "clip" if blame == "asr" and harmful_flaw(run, position) else blame


def _background(run: ScoredRun, position: int) -> Iterator[tuple[str, str]]:
    case, record = run.cases[position], run.record
    if record.spec.mode.uses_asr and case.audio:
        yield "audio", f"{case.audio}, speaker {case.speaker}" if case.speaker else case.audio
    if position in run.known:
        yield "known", run.known[position] or "yes"
    yield from run.origin


def _compared(line: Line) -> str:
    note = f" ({line.note})" if line.note else ""
    if line.sign == "·" and line.got == ABSENT and not note:
        return f"· {line.name}: {line.expected}"
    return f"{line.sign or '   '} {line.name}: expected {line.expected}; got {line.got}{note}"


def answer_parts(run: ScoredRun, position: int) -> dict[object, str]:
    """Its parts in words. Right parts have the same key in both runs, however the engines put them."""
    verdict, heard = run.verdicts[position], run.answers[position].asr
    if verdict is None or not verdict.is_answered:
        return {None: f"no answer: {verdict.error}" if verdict else outcome(run, position)}
    if verdict.mode.uses_bot:
        return {None: outcome(run, position)}
    parts: dict[object, str] = {heard.text: f"heard “{heard.text}”"} if isinstance(heard, Transcript) else {}
    for line in side_by_side(run.cases[position], verdict, run.rules):
        if line.sign:
            parts[(line.name, line.expected) if line.sign == "✓" else line] = f"{line.name}: {line.got}"
    return parts
