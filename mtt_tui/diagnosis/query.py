"""The filter language: words to search for, and `field:value` terms. A case must meet every term."""

import re
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple, Self

from mtt_tui.model.answers import Transcript
from mtt_tui.model.cases import Case, base_intent
from mtt_tui.model.drafts import state_of, topic_of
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

    def holds(self, rows: "Searched", position: int) -> bool:
        return self._found(rows, position) != self.negated

    def _found(self, rows: "Searched", position: int) -> bool:
        if self.field is None:
            return self.text in rows.words(position).casefold()
        if self.field not in rows.fields:
            cells = rows.cases[position].columns
            return any(
                field_name(name) == self.field and cell.casefold() == self.text for name, cell in cells
            )
        values = [value.casefold() for value in rows.fields[self.field](position) if value]
        if self.whole:
            return self.text in values
        if self.field == "status":
            return any(value.startswith(self.text) for value in values)
        return any(self.text in value for value in values)


class Searched(NamedTuple):
    """What a filter can ask of some cases, each by its position."""

    cases: Sequence[Case]
    fields: Mapping[str, Callable[[int], Iterable[str | None]]]
    words: Callable[[int], str]
    is_failure: Callable[[int], bool]

    @classmethod
    def of_run(cls, run: ScoredRun) -> Self:
        fields = {name: partial(values, run) for name, values in FIELDS.items()}
        return cls(run.cases, fields, partial(_words, run), partial(is_failure, run))

    @classmethod
    def of_draft(cls, rows: Sequence[Case]) -> Self:
        """Its failures are the rows that nobody has checked."""
        fields: dict[str, Callable[[int], Iterable[str | None]]] = {
            "intent": lambda at: (rows[at].intent,),
            "entity": lambda at: (entity.label for entity in rows[at].entities or ()),
            "topic": lambda at: (topic_of(rows[at]),),
            "speaker": lambda at: (rows[at].speaker,),
            "status": lambda at: (state_of(rows[at]),),
            "line": lambda at: (str(rows[at].line),),
        }
        return cls(
            rows, fields, lambda at: f"{rows[at].text}\n{rows[at].audio}", lambda at: rows[at].is_unchecked
        )


def _words(run: ScoredRun, position: int) -> str:
    case, heard = run.cases[position], run.answers[position].asr
    turns = (turn.text or "" for turn in utterances_of([case])) if case.story else ()
    return "\n".join((case.text, heard.text if isinstance(heard, Transcript) else "", case.audio, *turns))


@dataclass(frozen=True, slots=True)
class Query:
    text: str = ""
    failures_only: bool = False

    def matcher(self, run: ScoredRun) -> Callable[[int], bool]:
        return self.among(Searched.of_run(run))

    def among(self, rows: Searched) -> Callable[[int], bool]:
        named = {name for case in rows.cases for name, _ in case.columns} if ":" in self.text else ()
        terms = parse_terms(self.text, {*rows.fields, *map(field_name, named)})
        if not terms and not self.failures_only:
            return lambda position: True
        return lambda position: (
            (not self.failures_only or rows.is_failure(position))
            and all(term.holds(rows, position) for term in terms)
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
