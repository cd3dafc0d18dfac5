"""What is wrong with each failed case, and whose fault it is."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial

from mtt_tui.diagnosis.recordings import flaw_of
from mtt_tui.diagnosis.speech import Slip, responsible, shared_words, slips_in
from mtt_tui.diagnosis.symptoms.wording import FOLLOWING, LATER, NEVER_SEEN, Fault, Pattern, instead, quoted
from mtt_tui.diagnosis.unseen import never_seen
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.answers import Answers, Entity, Prediction, Replay, StepAnswer, Transcript
from mtt_tui.model.cases import Case
from mtt_tui.model.modes import Mode
from mtt_tui.model.outcomes import Status
from mtt_tui.model.rejecting import is_reject_name
from mtt_tui.model.stories import LISTEN, BotAction, Story, UserTurn
from mtt_tui.model.verdicts import EntityVerdict, Kind, StepVerdict, Verdict
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.explain import step_summary
from mtt_tui.scoring.judge import judge
from mtt_tui.scoring.rasa_view import FALLBACK, beneath_fallback
from mtt_tui.scoring.readings import is_intent
from mtt_tui.scoring.rules import Rules, utterances_of
from mtt_tui.scoring.values import field_diffs, found_value, found_words, same_value, values_agree

# An engine that gets this share of entities right under an intent that never has them ignores the intent.
INDEPENDENT_SHARE = 0.1

# Request ids, times and sizes differ from one error to the next; an HTTP status does not.
_PARTICULARS = re.compile(r"\b(?=[a-f-]*\d)[0-9a-f-]{8,}\b|(?<![\d.:])(?:\d+\.\d+|\d{4,})(?![\d.])")
_FACETS = ("value", "literal", "canonical", "formattedLiteral")
TurnFaults = Callable[[UserTurn, Verdict], Iterator[Fault]]


class FaultFinder:
    def __init__(self, run: ScoredRun, verdicts: Mapping[int, Verdict]) -> None:
        self._run = run
        self._verdicts = verdicts
        self._is_new = never_seen(run)

    def faults(self, position: int) -> Iterator[Fault]:
        """At least one for every case that does not count towards the pass rate."""
        verdict, answers = self._verdicts[position], self._run.answers[position]
        case = self._run.cases[position]
        if verdict.asr_error or verdict.asr_fallback:
            yield self._asr_failure(position)
        if verdict.status is Status.SERVER_FAILED and verdict.mode is not Mode.ASR:
            kind = "bot_error" if case.story else "server_error"
            yield Fault(position, Pattern(kind, (_reason(verdict.error or ""),)), quoted(case.text))
        if verdict.status is not Status.FAILED:
            return
        if case.story and isinstance(answers.action, Replay) and verdict.mode is Mode.CHAT:
            yield _chat_fault(position, case.story, verdict, answers.action)
        elif case.story and isinstance(answers.action, Replay):
            yield from story_faults(
                position, case.story, verdict, answers.action, partial(self._nlu_faults, position)
            )
        elif verdict.mode is Mode.ASR:
            slips = slips_in(self._run, position)
            yield from self._recording(position) or (
                _slip_fault(self._run, position, slip, None) for slip in slips
            )
            if not (slips or self._recording(position)):
                yield self._asr_failure(position)
        elif verdict.blame == "asr":
            yield from self._misheard(position, verdict.entities, verdict.intent_right)
        elif isinstance(answers.nlu_on_text, Prediction):
            yield from self._both_engines(position, verdict, answers.nlu_on_text)
        else:
            yield from self._nlu_faults(position, case, verdict)

    def _recording(self, position: int) -> list[Fault]:
        """Blames a flawed clip, in place of the words that were misheard because of it."""
        words = self._verdicts[position].words
        flaw = flaw_of(self._run, position) if words and words.total else None
        return [Fault(position, Pattern(f"clip_{flaw}"), self._run.cases[position].audio)] if flaw else []

    def _asr_failure(self, position: int) -> Fault:
        clip, answer = self._run.cases[position].audio, self._run.answers[position].asr
        if spoilt := self._recording(position):
            return spoilt[0]
        if answer is None or isinstance(answer, Transcript):
            return Fault(position, Pattern("asr_silent"), clip)
        return Fault(position, Pattern("asr_error", (_reason(answer.reason, clip),)), clip)

    def _misheard(
        self, position: int, entities: tuple[EntityVerdict, ...], intent_right: bool | None
    ) -> Iterator[Fault]:
        if spoilt := self._recording(position):
            yield from spoilt
            return
        slips = responsible(slips_in(self._run, position), entities, intent_right, self._run.rules)
        yield from (_slip_fault(self._run, position, slip, entity) for slip, entity in slips.items())
        if not slips:
            heard = self._run.answers[position].asr
            example = quoted(heard.text) if isinstance(heard, Transcript) else ""
            yield Fault(position, Pattern("asr_formatting"), example)

    def _both_engines(self, position: int, verdict: Verdict, on_text: Prediction) -> Iterator[Fault]:
        """NLU's faults are those on the true text. Whatever else is wrong came from mishearing."""
        case = self._run.cases[position]
        perfect = judge(case, Answers(Transcript(case.text), on_text), self._run.rules)
        yield from self._nlu_faults(position, case, perfect)
        wrong_anyway = {entity.name for entity in perfect.entities if entity.kind.is_error}
        others = tuple(e for e in verdict.entities if e.kind.is_error and e.name not in wrong_anyway)
        intent_right = verdict.intent_right if perfect.intent_right else None
        if others or intent_right is False:
            yield from self._misheard(position, others, intent_right)

    def _nlu_faults(self, position: int, said: Case | UserTurn, verdict: Verdict) -> Iterator[Fault]:
        intent_fault = self._intent_fault(position, said, verdict) if verdict.intent_right is False else None
        if intent_fault:
            yield intent_fault
        for entity in verdict.entities:
            if not entity.kind.is_error:
                continue
            if intent_fault and self._follows_from_intent(entity, verdict):
                yield intent_fault._replace(example=entity.name, note=FOLLOWING)
            else:
                yield entity_fault(position, entity, self._run.rules, self._is_new)
                if hidden := hidden_value_fault(position, entity, self._run.rules):
                    yield hidden

    def _intent_fault(self, position: int, said: Case | UserTurn, verdict: Verdict) -> Fault:
        assert verdict.intent_classes
        (expected, got), rules = verdict.intent_classes, self._run.rules
        if (rejection := verdict.rejection) and not rules.is_rejection(rejection.intent):
            if is_intent(said.intent or "", rejection.intent, rules):
                return Fault(position, Pattern("under_threshold", (f"{rejection.threshold:g}",)), expected)
            got = rejection.intent and rules.intent_class(rules.intent_name(rejection.intent))
        answer = self._run.answers[position].nlu
        if (
            isinstance(answer, Prediction)
            and is_intent(said.intent or "", beneath_fallback(answer).intent, rules)
            and answer.intent == FALLBACK
        ):
            return Fault(position, Pattern("under_fallback"), expected)
        if not got or rules.is_rejection(got) or (rules.mode.uses_bot and is_reject_name(got)):
            return Fault(position, Pattern("nlu_fallback", (got or "no intent",)), expected)
        return Fault(position, Pattern("intent_confused", (expected, got)), quoted(said.text))

    def _follows_from_intent(self, entity: EntityVerdict, verdict: Verdict) -> bool:
        """Whether the wrong intent has no such entity, or brought one that the right intent has not."""
        assert verdict.intent_classes
        if verdict.rejection or not self._entities_depend_on_intent:
            return False
        right, wrong = (self._entities_of[intent] for intent in verdict.intent_classes)
        if entity.expected and entity.name not in wrong:
            return entity.kind in (Kind.MISSING, Kind.WRONG_ENTITY)
        return entity.got_name in wrong and entity.got_name not in right

    @cached_property
    def _entities_of(self) -> dict[str | None, set[str]]:
        """The entities that each intent is ever annotated with."""
        run = self._run
        labels: dict[str | None, set[str]] = defaultdict(set)
        for case in (*utterances_of(run.cases), *(run.training.samples if run.training else ())):
            if case.intent and case.entities:
                labels[run.rules.intent_name(case.intent)].update(each.label for each in case.entities)
        return labels

    @cached_property
    def _entities_depend_on_intent(self) -> bool:
        """Mix looks only for the entities of the intent that it chose; Rasa finds them regardless."""
        found = [
            entity.got_name == entity.name
            for whole in self._verdicts.values()
            for verdict in whole.utterances
            if verdict.intent_right is False and verdict.intent_classes and not verdict.rejection
            for entity in verdict.entities
            if entity.expected and entity.name not in self._entities_of[verdict.intent_classes[1]]
        ]
        return sum(found) < INDEPENDENT_SHARE * len(found)


def _slip_fault(run: ScoredRun, position: int, slip: Slip, entity: str | None) -> Fault:
    said, heard = slip
    if not said:
        return Fault(position, Pattern("inserted", (quoted(heard),)))
    symptom = Pattern("misheard", (quoted(shared_words(run).get(said, said)),))
    example = instead(heard or None, said)
    if entity is None:
        return Fault(position, symptom, example)
    return Fault(position, Pattern("misheard_entity", (entity,)), example, symptom)


def _reason(error: str, clip: str = "") -> str:
    """An error without what is particular to one request."""
    if clip:
        error = re.sub(rf"[^\s'\"]*{re.escape(clip)}[\w.]*", "the clip", error)
    return _PARTICULARS.sub("…", " ".join(error.split())) or "no reason given"


def entity_fault(
    position: int, entity: EntityVerdict, rules: Rules, is_new: Callable[[Annotation], bool] | None
) -> Fault:
    expected, got, name = entity.expected, entity.got, entity.name
    if got is None:
        assert expected
        words = expected.words
        note = "" if is_new is None else NEVER_SEEN if is_new(expected) else "Seen in training"
        return Fault(position, Pattern("entity_missed", (name,)), words and quoted(words), note=note)
    if expected is None:
        return Fault(position, Pattern("entity_extra", (name,)), quoted(found_words(got)))
    if entity.kind is Kind.WRONG_ENTITY:
        symptom = Pattern("entity_confused", (name, entity.got_name or ""))
        return Fault(position, symptom, quoted(found_words(got)))
    if entity.kind is Kind.WRONG_SPAN:
        wanted, found = expected.words, found_words(got)
        narrower = _edge_words(name, rules.value_text(wanted), rules.value_text(found))
        example = f"{quoted(found)} at another place" if found == wanted else instead(found, wanted)
        return Fault(position, Pattern("wrong_span", (name,)), example, narrower)
    return _value_fault(position, name, expected, got, rules)


def hidden_value_fault(position: int, entity: EntityVerdict, rules: Rules) -> Fault | None:
    """A misnamed entity whose structure is wrong too would still fail under the right name."""
    expected, got = entity.expected, entity.got
    if entity.kind is not Kind.WRONG_ENTITY or not expected or not got:
        return None
    if not isinstance(got.value, dict) or not isinstance(expected.stated_value, dict):
        return None
    return (
        None
        if values_agree(expected, got, rules)
        else _value_fault(position, entity.name, expected, got, rules)
    )


def _edge_words(name: str, wanted: str, found: str) -> Pattern | None:
    """What one span has beyond the other, if it is all at one end: `the`, `'s`."""
    for kind, longer, shorter in (("extra_word", found, wanted), ("dropped_word", wanted, found)):
        for rest in (longer.removeprefix(shorter), longer.removesuffix(shorter)):
            if rest != longer and rest.strip():
                return Pattern(kind, (name, quoted(rest)))
    return None


def _value_fault(position: int, name: str, expected: Annotation, got: Entity, rules: Rules) -> Fault:
    wrong = [diff for diff in field_diffs(expected, got, rules) if not diff.equal]
    fields = [diff for diff in wrong if diff.path not in _FACETS]
    words, value = found_words(got), found_value(got)
    if not wrong:  # A bare value where a structure with just that value was expected.
        return Fault(position, Pattern("wrong_value", (name,)), quoted(value))
    narrower = None
    if fields and len(fields) == len(wrong):
        if len(fields) == 1:
            narrower = Pattern("wrong_field", (name, _field_name(fields[0].path)))
    elif words and (expected.literal is None or same_value(expected.literal, words, rules)):
        narrower = Pattern("wrong_mapping", (name, quoted(rules.value_text(words)), quoted(value)))
        if same_value(words, value, rules):
            narrower = Pattern("unmapped", (name, quoted(rules.value_text(words)), quoted(wrong[0].expected)))
    first = wrong[0]
    example = instead(first.got, first.expected)
    if first.path not in _FACETS:
        example = f"{_field_name(first.path)} {example} in {quoted(words)}"
    return Fault(position, Pattern("wrong_value", (name,)), example, narrower)


def _field_name(path: str) -> str:
    """`MONTH` for Mix's `nuance_CALENDAR.nuance_DATE.nuance_DATE_ABS.nuance_MONTH`; other paths in full."""
    leaf = path.rpartition(".")[2]
    return leaf.removeprefix("nuance_") if leaf.startswith("nuance_") else path.removeprefix("canonical.")


def _chat_fault(position: int, story: Story, verdict: Verdict, replay: Replay) -> Fault:
    """Only the first wrong turn counts: from there on, the messages no longer fit the conversation."""
    assert verdict.first_wrong_step
    answer = replay.steps[verdict.first_wrong_step.turn - 1]
    message, why = story.steps[answer.index], " ".join(verdict.why.split())
    said = quoted(message.text) if isinstance(message, UserTurn) else ""
    if verdict.blame == "action" and any(event.fault for event in answer.events):
        return Fault(position, Pattern("action_failed", (why,)), said)
    if not verdict.blame:
        why = "got " + (", ".join(quoted(e.text) for e in answer.events if e.kind == "reply") or "no reply")
    return Fault(position, Pattern(f"turn_{verdict.blame or 'wrong'}", (said, why)), quoted(story.name))


def story_faults(
    position: int, story: Story, verdict: Verdict, replay: Replay, turn_faults: TurnFaults
) -> Iterator[Fault]:
    """A wrong action is put down to the turn's first one: from there, the bot was led off its own path."""
    answers = {answer.index: answer for answer in replay.steps}
    first_of_turn: dict[int, Fault] = {}
    wrong_responses: set[tuple[int, str | None]] = set()
    for step in verdict.steps:
        written = story.steps[step.index]
        if step.right:
            continue
        if step.nlu and isinstance(written, UserTurn):
            if step.nlu.intent_right is False:
                wrong_responses.add((step.turn, f"utter_{step.got}"))
            sentence = Pattern("misread_turn", (quoted(written.text), step_summary(step)))
            yield from (fault._replace(narrower=sentence) for fault in turn_faults(written, step.nlu))
        elif step.kind == "response":
            if (step.turn, step.got) not in wrong_responses:
                symptom = Pattern("wrong_response", (step.expected or "", step.got or ""))
                yield Fault(position, symptom, _before(story, step.index))
        elif first := first_of_turn.get(step.turn):
            yield first._replace(example=f"{step.expected} taken for {step.got}", note=LATER)
        else:
            faults = list(_action_faults(position, story, step, answers[step.index]))
            first_of_turn[step.turn] = faults[0]
            yield from faults


def _action_faults(position: int, story: Story, step: StepVerdict, answer: StepAnswer) -> Iterator[Fault]:
    """One fault, once for each heading of the symptom's details."""
    expected, got = step.expected or "", step.got or ""
    if expected == LISTEN:
        symptom = Pattern("missing_listen", (got,))
    elif got == LISTEN:
        symptom = Pattern("extra_listen", (expected,))
    else:
        symptom = Pattern("action_confused", (expected, got))
    yield Fault(position, symptom, _before(story, step.index))
    if answer.choice and answer.choice.policy:
        yield Fault(position, symptom, answer.choice.policy, note="Decided by")
    if answer.active_loop:
        yield Fault(position, symptom, answer.active_loop, note="In the form")


def _before(story: Story, index: int) -> str:
    for step in reversed(story.steps[:index]):
        if isinstance(step, UserTurn):
            return step.intent or step.text or ""
        if isinstance(step, BotAction):
            return step.name
    return "the start"
