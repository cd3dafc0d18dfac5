"""The filter language: words to search for, and `field:value` terms. A case must meet every term."""

import re
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from functools import cache

from mtt_tui.model.answers import Transcript
from mtt_tui.model.cases import base_intent
from mtt_tui.model.outcomes import Status
from mtt_tui.model.stories import BotAction
from mtt_tui.model.verdicts import Verdict
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.rules import utterances_of

Values = Callable[[ScoredRun, int], Iterable[str | None]]

_TERM = re.compile(r'(-(?=\S))?(?:(\w+):)?(?:"([^"]*)"?|(\S*))')


def _judged(run: ScoredRun, position: int) -> tuple[Verdict, ...]:
    verdict = run.verdicts[position]
    return verdict.utterances if verdict else ()


def _intents(run: ScoredRun, position: int) -> Iterable[str | None]:
    expected = [each.intent for each in utterances_of([run.cases[position]])]
    names = [name for name in (*expected, *(each.intent for each in _judged(run, position))) if name]
    return [*names, *map(base_intent, names)]


def _entities(run: ScoredRun, position: int) -> Iterable[str | None]:
    for utterance in utterances_of([run.cases[position]]):
        yield from (annotation.label for annotation in utterance.entities or ())
    yield from (entity.got_name for verdict in _judged(run, position) for entity in verdict.entities)


def _actions(run: ScoredRun, position: int) -> Iterable[str | None]:
    story, verdict = run.cases[position].story, run.verdicts[position]
    names = [step.name for step in (story.steps if story else ()) if isinstance(step, BotAction)]
    names += [step.got for step in (verdict.actions if verdict else ()) if step.got]
    return [*names, *map(base_intent, names)]


def _statuses(run: ScoredRun, position: int) -> Iterable[str | None]:
    verdict = run.asked_verdict(position)
    if verdict is None:
        return ("waiting",)
    names = [verdict.status.value]
    if verdict.status is Status.SERVER_FAILED or verdict.error:
        names += ["error", "unanswered"]
    if is_failure(run, position):
        names.append("known" if position in run.known else "new")
    if verdict.asr_fallback:
        names.append("fallback")
    if position in run.repeats.others:
        names.append("unsteady")
    if verdict.unscored:
        names.append("unscored")
    if verdict.passed_with_warnings:
        names.append("warned")
    return names


def _kinds(run: ScoredRun, position: int) -> Iterable[str | None]:
    for utterance in _judged(run, position):
        yield from (entity.kind for entity in utterance.entities)
        yield "wrong_intent" if utterance.intent_right is False else None
    if verdict := run.verdicts[position]:
        yield from (f"wrong_{step.kind}" for step in verdict.actions if not step.right)


FIELDS: dict[str, Values] = {
    "intent": _intents,
    "entity": _entities,
    "action": _actions,
    "speaker": lambda run, position: (run.cases[position].speaker,),
    "status": _statuses,
    "outcome": lambda run, position: [verdict.outcome] if (verdict := run.verdicts[position]) else [],
    "kind": _kinds,
    "blame": lambda run, position: [verdict.blame] if (verdict := run.verdicts[position]) else [],
    "file": lambda run, position: (run.file_of(position),),
    "line": lambda run, position: (str(run.cases[position].line),),
}
# Speaker 1 is not speaker 12, and line 4 is not line 40.
_WHOLE_VALUE_FIELDS = {"speaker", "line"}


@dataclass(frozen=True, slots=True)
class Term:
    field: str | None
    text: str
    whole: bool
    negated: bool

    def holds(self, run: ScoredRun, position: int) -> bool:
        return self._found(run, position) != self.negated

    def _found(self, run: ScoredRun, position: int) -> bool:
        if self.field is None:
            case, heard = run.cases[position], run.answers[position].asr
            if case.story and any(self.text in (t.text or "").casefold() for t in utterances_of([case])):
                return True
            heard_text = heard.text if isinstance(heard, Transcript) else ""
            return self.text in f"{case.text}\n{heard_text}\n{case.audio}".casefold()
        if self.field not in FIELDS:
            cells = run.cases[position].columns
            return any(
                field_name(name) == self.field and cell.casefold() == self.text for name, cell in cells
            )
        values = [value.casefold() for value in FIELDS[self.field](run, position) if value]
        if self.whole:
            return self.text in values
        if self.field == "status":
            return any(value.startswith(self.text) for value in values)
        return any(self.text in value for value in values)


@dataclass(frozen=True, slots=True)
class Query:
    text: str = ""
    failures_only: bool = False

    def matcher(self, run: ScoredRun) -> Callable[[int], bool]:
        named = {name for case in run.cases for name, _ in case.columns} if ":" in self.text else ()
        terms = parse_terms(self.text, set(map(field_name, named)))
        if not terms and not self.failures_only:
            return lambda position: True
        return lambda position: (
            (not self.failures_only or is_failure(run, position))
            and all(term.holds(run, position) for term in terms)
        )


def is_failure(run: ScoredRun, position: int) -> bool:
    """Whether the case was asked and lowers the pass rate."""
    verdict = run.asked_verdict(position)
    return verdict is not None and verdict.outcome.is_failure


@cache
def field_name(column: str) -> str:
    """What a filter calls one of the truth file's other columns."""
    return re.sub(r"\W+", "_", column.casefold()).strip("_")


def parse_terms(text: str, columns: Container[str] = ()) -> list[Term]:
    """An unknown field is searched for as text, since `10:30` is a fair thing to look for."""
    terms = []
    for match in _TERM.finditer(text):
        minus, field, quoted, bare = match.groups()
        value = (quoted or bare or "").casefold()
        field = field and field.casefold()
        if field and field not in FIELDS and field not in columns:
            field, value = None, f"{field}:{value}"
        if value:
            terms.append(Term(field, value, quoted is not None or field in _WHOLE_VALUE_FIELDS, bool(minus)))
    return terms
