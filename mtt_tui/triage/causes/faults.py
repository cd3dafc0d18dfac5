"""What is wrong with each failed case, and whose fault it is."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, partial

from mtt_tui.model.answers import Answers, Prediction, Replay, Transcript
from mtt_tui.model.cases import Case, base_intent
from mtt_tui.model.modes import Mode
from mtt_tui.model.outcomes import Status
from mtt_tui.model.stories import UserTurn
from mtt_tui.model.verdicts import EntityVerdict, Kind, Verdict
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.judge import judge
from mtt_tui.scoring.readings import is_intent
from mtt_tui.scoring.rules import utterances_of
from mtt_tui.triage.causes.entities import entity_fault, hidden_value_fault
from mtt_tui.triage.causes.model import Fault, Pattern
from mtt_tui.triage.causes.stories import story_faults
from mtt_tui.triage.causes.wording import FOLLOWING, instead, quoted
from mtt_tui.triage.recordings import flaw_of
from mtt_tui.triage.speech import Slip, responsible, slips_in
from mtt_tui.triage.unseen import never_seen

FALLBACK_INTENTS = frozenset({"nlu_fallback", "NO_MATCH", "NO_INTENT", "None"})
# An engine that gets this share of entities right under an intent that never has them ignores the intent.
INDEPENDENT_SHARE = 0.1

# Request ids, times and sizes differ from one error to the next; an HTTP status does not.
_PARTICULARS = re.compile(r"\b(?=[a-f-]*\d)[0-9a-f-]{8,}\b|(?<![\d.:])(?:\d+\.\d+|\d{4,})(?![\d.])")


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
        if case.story and isinstance(answers.action, Replay):
            yield from story_faults(
                position, case.story, verdict, answers.action, partial(self._nlu_faults, position)
            )
        elif verdict.mode is Mode.ASR:
            slips = slips_in(self._run, position)
            yield from self._recording(position) or (_slip_fault(position, slip, None) for slip in slips)
            if not (slips or self._recording(position)):
                yield self._asr_failure(position)
        elif verdict.blame == "asr":
            yield from self._misheard(position, verdict.entities, verdict.intent_right)
        elif isinstance(answers.nlu_on_text, Prediction):
            yield from self._both_engines(position, verdict, answers.nlu_on_text)
        else:
            yield from self._nlu_faults(position, case, verdict)

    def _recording(self, position: int) -> list[Fault]:
        """In place of the words that it cost."""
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
        yield from (_slip_fault(position, slip, entity) for slip, entity in slips.items())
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
        if rejection := verdict.rejection:
            if is_intent(said.intent or "", rejection.intent, rules):
                return Fault(position, Pattern("under_threshold", (f"{rejection.threshold:g}",)), expected)
            got = rejection.intent and rules.intent_class(rules.intent_name(rejection.intent))
        if self._trained and expected not in self._trained and expected not in self._fallbacks:
            return Fault(position, Pattern("intent_untrained", (expected,)), got or "no intent")
        if not got or got in self._fallbacks:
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
    def _fallbacks(self) -> frozenset[str]:
        return FALLBACK_INTENTS | {self._run.rules.options.reject_intent}

    @cached_property
    def _trained(self) -> set[str]:
        """The intents that the model can give; empty if its training data is unknown."""
        if self._run.training is None:
            return set()
        intents = {sample.intent for sample in self._run.training.samples}
        intents |= {each.intent for verdict in self._verdicts.values() for each in verdict.utterances}
        names = {self._run.rules.intent_name(intent) for intent in intents if intent}
        return names | set(map(base_intent, names))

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


def _slip_fault(position: int, slip: Slip, entity: str | None) -> Fault:
    said, heard = slip
    if not said:
        return Fault(position, Pattern("inserted", (quoted(heard),)))
    symptom, example = Pattern("misheard", (quoted(said),)), instead(heard or None, said)
    if entity is None:
        return Fault(position, symptom, example)
    return Fault(position, Pattern("misheard_entity", (entity,)), example, symptom)


def _reason(error: str, clip: str = "") -> str:
    """An error without what is particular to one request."""
    if clip:
        error = re.sub(rf"[^\s'\"]*{re.escape(clip)}[\w.]*", "the clip", error)
    return _PARTICULARS.sub("…", " ".join(error.split())) or "no reason given"
