"""What a row becomes when the engine's answer is accepted as its truth."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from mtt_tui.formats.table.annotation import format_annotation, parse_annotation
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.answers import Entity, Prediction, Transcript
from mtt_tui.model.cases import Case, base_intent
from mtt_tui.model.errors import InputError
from mtt_tui.model.modes import Mode
from mtt_tui.model.outcomes import Status
from mtt_tui.model.verdicts import EntityVerdict, Kind, Verdict
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.values import accepts_any, flattened, found_value, found_words

_PLAIN = Annotation("", "any")


class Acceptor:
    """Each method returns a copy of a row that agrees with that part of the answer, or raises."""

    def __init__(self, run: ScoredRun) -> None:
        self._run = run

    def intent(self, position: int, case: Case) -> Case:
        verdict, prediction = self._judged(position, case)
        if verdict.intent_right:
            raise InputError("The intent is already right.")
        rules = self._run.rules
        # The engine's own spelling, since the adjudication map is applied to the truth as well.
        found = prediction.intent if verdict.rank == 1 else prediction.ranking[verdict.rank - 1].intent
        if verdict.rejection or (verdict.is_rejected and rules.has_out_of_scope and "/" not in (found or "")):
            return replace(case, intent=rules.reject_label)
        if not found or not verdict.intent:
            raise InputError("The engine gave no intent, so there is none to accept.")
        whole = rules.intent_class(verdict.intent) == verdict.intent
        return replace(case, intent=found if whole else base_intent(found))

    def both_intents(self, position: int, case: Case) -> Case:
        other = self.intent(position, case).intent
        assert other
        return case.accepting((*case.also_right, other))

    def entity(self, position: int, case: Case, index: int) -> Case:
        verdict, prediction = self._judged(position, case)
        if not 0 <= index < len(verdict.entities):
            raise InputError("This case has no such entity.")
        pair, entities = verdict.entities[index], list(case.entities or ())
        if pair.kind is Kind.MATCH:
            raise InputError(f"{pair.name} is already right.")
        if pair.kind is Kind.UNSCORED and pair.got and self._run.rules.is_ignored(pair.got):
            raise InputError(f"{pair.name} is ignored in this run, so it cannot be accepted.")
        if pair.got and pair.got.invented:
            raise InputError(f"The engine invented {pair.name}: its words are not in the text. Edit the row.")
        at = entities.index(pair.expected) if pair.expected else len(entities)
        before, after = entities[:at], entities[at + 1 :]
        if pair.got is None:
            return replace(case, entities=(*before, *after))
        for annotation in self._annotations(pair, pair.got, prediction.text == case.text):
            accepted = replace(case, entities=(*before, annotation, *after))
            judged = self._run.judge_as(position, accepted)
            if _survives_a_cell(annotation) and _matches(judged) > _matches(verdict):
                return accepted
        raise InputError(f"The answer for {pair.name} cannot be written as an annotation. Edit the row.")

    def everything(self, position: int, case: Case) -> Case:
        verdict, heard = self._run.verdicts[position], self._run.answers[position].asr
        if verdict and verdict.unscored:
            raise InputError("This row checks nothing. Edit it to give it an intent or an annotation.")
        if verdict and verdict.status is Status.PASSED:
            raise InputError("This case already passes." if verdict.is_pass else "NLU is already right here.")
        if verdict and verdict.mode is Mode.ASR and isinstance(heard, Transcript):
            return replace(case, text=heard.text)
        if self._judged(position, case)[0].intent_right is False:
            case = self.intent(position, case)
        # Each round adds a match or removes a missing entity, so this ends.
        while True:
            pairs = self._run.judge_as(position, case).entities
            index = next((index for index, pair in enumerate(pairs) if pair.kind.is_error), None)
            if index is None:
                return case
            case = self.entity(position, case, index)

    def _judged(self, position: int, case: Case) -> tuple[Verdict, Prediction]:
        prediction = self._run.answers[position].nlu
        if self._run.verdicts[position] is None or not isinstance(prediction, Prediction):
            raise InputError("This case has no NLU answer to accept.")
        return self._run.judge_as(position, case), prediction

    @cached_property
    def _styles(self) -> dict[str, Annotation]:
        """The truth's first annotation of each label, and under `""` its first of any."""
        styles: dict[str, Annotation] = {}
        for case in self._run.as_run_cases:
            for annotation in case.entities or ():
                if not accepts_any(annotation):
                    styles.setdefault(annotation.label, annotation)
                    styles.setdefault("", annotation)
        return styles

    def _annotations(self, pair: EntityVerdict, got: Entity, same_text: bool) -> Iterator[Annotation]:
        """Ways to write the found entity, the file's own first."""
        if pair.expected and pair.kind is not Kind.WRONG_ENTITY:
            name = Annotation(pair.expected.name, role=pair.expected.role, group=pair.expected.group)
        else:
            bare = self._run.rules.entity_name(replace(got, role=None, group=None))
            name = Annotation(bare, role=got.role, group=got.group)
        name = replace(name, chain=got.name if got.name != name.name and ":" in got.name else None)
        style = pair.expected or self._styles.get(name.label) or self._styles.get("", _PLAIN)
        if style.start is not None and same_text:
            name = replace(name, start=got.start, end=got.end)
        if style.value is None and not accepts_any(styled := _with_facets(name, style, got)):
            yield styled
        yield replace(name, value=_shaped(found_value(got), style.value))
        yield replace(name, literal=found_words(got))


def proposed_annotation(got: Entity) -> Annotation | None:
    """For a row that has no style to follow: its words, with their value where that is another."""
    if got.invented:
        return None
    name = Annotation(got.name.partition(":")[0], role=got.role, group=got.group)
    words, value = found_words(got), _shaped(found_value(got), None)
    plain = replace(name, value=value) if value == words or not words else None
    ways = (plain or replace(name, literal=words, canonical=value), replace(name, literal=words))
    return next(filter(_survives_a_cell, ways), None)


def _with_facets(name: Annotation, style: Annotation, got: Entity) -> Annotation:
    words = found_words(got)
    has_value = got.value not in (None, "", {}, []) and (style.start is None or got.value != words)
    stated = style.canonical is not None and has_value
    return replace(
        name,
        literal=None if style.literal is None else words or None,
        canonical=_shaped(got.value, style.canonical) if stated else None,
        formatted_literal=None if style.formatted_literal is None else got.formatted_literal or words,
    )


def _shaped(value: Json, like: Json) -> Json:
    """A structure is dotted, unless the file nests it."""
    nests = isinstance(like, dict) and any(isinstance(child, dict) for child in like.values())
    if nests or not isinstance(value, dict):
        return value
    return {path: leaf for path, leaf in flattened(value).items() if leaf is not None}


def _survives_a_cell(annotation: Annotation) -> bool:
    """A structure with a field named `literal`, for one, would read back as facets."""
    bare = replace(annotation, name=annotation.label, start=None, end=None, role=None, group=None, chain=None)
    try:
        return parse_annotation(format_annotation([annotation])) == (bare,)
    except (InputError, ValueError):
        return False


def _matches(verdict: Verdict) -> int:
    return sum(pair.kind is Kind.MATCH for pair in verdict.entities)
