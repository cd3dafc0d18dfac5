"""All of Rasa's NLU evaluations, from cases and their answers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from mtt_tui.config.options import ScoringOptions
from mtt_tui.model.answers import NoAnswer, Prediction, Reading
from mtt_tui.model.cases import Case, Json, base_intent
from mtt_tui.model.modes import Mode
from mtt_tui.scoring.rasa_view.entities import evaluate_extractor, example_of, extractor_of, value_mismatches
from mtt_tui.scoring.rasa_view.report import Choice, EntityExample, Evaluation, label_report
from mtt_tui.scoring.rules import Rules

FALLBACK = "nlu_fallback"
DEFAULT_SELECTOR = "default"
FEWEST_LABELS = 2

Answered = Sequence[tuple[Case, Prediction]]


@dataclass(frozen=True, slots=True)
class RasaView:
    intents: Evaluation[Choice] | None
    """`None` with fewer than two intents in the truth, as in Rasa."""
    responses: Evaluation[Choice] | None
    """`None` with fewer than two retrieval intents."""
    entities: Mapping[str, Evaluation[EntityExample]]
    """By extractor."""
    unanswered: int
    unlocated: int
    """Cases left out of the entity reports, since an entity's words were not found in the text."""
    fallbacks: int
    """Answers that users would meet as `nlu_fallback`."""
    fallbacks_counted_right: int
    value_mismatches: int

    def summary(self) -> dict[str, Json]:
        return {
            "intent": self.intents and self.intents.report.summary(),
            "response_selection": self.responses and self.responses.report.summary(),
            "entities": {name: found.report.summary() for name, found in self.entities.items()},
            "fallbacks": self.fallbacks,
            "fallbacks_counted_right": self.fallbacks_counted_right,
            "value_mismatches": self.value_mismatches,
            "unanswered": self.unanswered,
            "unlocated": self.unlocated,
        }


def rasa_view(
    pairs: Iterable[tuple[Case, Prediction | NoAnswer | None]], scoring: ScoringOptions | None = None
) -> RasaView:
    """A case with no answer is in no figure. `scoring` bears only on finding words and comparing values."""
    pairs = list(pairs)
    cases = [case for case, _ in pairs]
    answered = [(case, answer) for case, answer in pairs if isinstance(answer, Prediction)]
    rules = Rules(scoring or ScoringOptions(), Mode.NLU, cases)
    intents = {case.intent for case in cases if case.intent}
    has_intents = len({base_intent(name) for name in intents}) >= FEWEST_LABELS
    has_responses = sum("/" in name for name in intents) >= FEWEST_LABELS
    annotated = [p for p in answered if p[0].entities is not None] if any(c.entities for c in cases) else []
    examples = [found for case, answer in annotated if (found := example_of(case, answer, rules.language))]
    extractors = sorted({extractor_of(entity) for found in examples for entity in found.prediction.entities})
    fallbacks = [(case, answer) for case, answer in answered if answer.intent == FALLBACK]
    return RasaView(
        intents=_evaluate(_intents(answered)) if has_intents else None,
        responses=_evaluate(_responses(answered)) if has_responses else None,
        entities={name: evaluate_extractor(name, examples, rules) for name in extractors},
        unanswered=len(pairs) - len(answered),
        unlocated=len(annotated) - len(examples),
        fallbacks=len(fallbacks),
        fallbacks_counted_right=sum(
            c.got == c.expected != FALLBACK for c in _intents(fallbacks) if has_intents
        ),
        value_mismatches=sum(value_mismatches(example, rules) for example in examples),
    )


def _intents(answered: Answered) -> list[Choice]:
    choices = []
    for case, answer in answered:
        if case.intent:
            top = _without_fallback(answer)
            choices.append(
                Choice(answer.text, base_intent(case.intent), base_intent(top.intent), top.confidence)
            )
    return choices


def _without_fallback(answer: Prediction) -> Reading:
    if answer.intent == FALLBACK and len(answer.ranking) > 1:
        return answer.ranking[1]
    return Reading(answer.intent or "", answer.confidence)


def _responses(answered: Answered) -> list[Choice]:
    choices = []
    for case, answer in answered:
        if case.intent and "/" in case.intent:
            chosen = _response(answer, base_intent(case.intent))
            choices.append(Choice(answer.text, case.intent, chosen.intent, chosen.confidence))
    return choices


def _response(answer: Prediction, base: str) -> Reading:
    """What the selector of the true intent chose, whatever intent was predicted."""
    if selectors := dict(answer.responses):
        return selectors.get(base) or selectors.get(DEFAULT_SELECTOR) or Reading("", 0.0)
    # An engine without selectors ranks the full intents themselves.
    readings = (Reading(answer.intent or "", answer.confidence), *answer.ranking)
    return next((one for one in readings if one.intent.startswith(f"{base}/")), Reading("", 0.0))


def _evaluate(choices: Sequence[Choice]) -> Evaluation[Choice]:
    errors = [choice for choice in choices if choice.got != choice.expected]
    successes = [choice for choice in choices if choice.got == choice.expected]
    right, wrong = ([c.confidence for c in some if c.confidence is not None] for some in (successes, errors))
    return Evaluation(label_report((c.expected, c.got) for c in choices), errors, successes, right, wrong)
