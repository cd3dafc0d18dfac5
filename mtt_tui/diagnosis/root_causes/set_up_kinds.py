"""The kinds of root cause that lie in a run's set-up, and are plain without any probe."""

import shlex

from mtt_tui.diagnosis.root_causes.finding import Evidence, Finding
from mtt_tui.diagnosis.root_causes.kind import RootCauseKind
from mtt_tui.diagnosis.root_causes.survey import Survey
from mtt_tui.diagnosis.symptoms.wording import THRESHOLD_ADVICE, quoted
from mtt_tui.model.annotations import entity_root
from mtt_tui.model.cases import base_intent
from mtt_tui.model.verdicts import EntityVerdict, Kind, Verdict
from mtt_tui.scoring.values import found_value, found_words
from mtt_tui.text.display import counted
from mtt_tui.text.words import plain_words


class OutOfScope(RootCauseKind):
    key = "out_of_scope"
    sentence = "Out-of-scope messages are accepted"
    remedy = f"Add such messages as samples of the reject intent, or {THRESHOLD_ADVICE}."
    heading = "Taken for"

    @classmethod
    def of_intent(cls, survey: Survey, verdict: Verdict, fold: str) -> Finding | None:
        if not verdict.is_out_of_scope or verdict.is_rejected:
            return None
        reason = "It is out of scope, and the engine did not reject it."
        headline = f"{cls.sentence}, and not rejected as {survey.rules.reject_label}"
        return Finding(cls.key, "proven", reason, (verdict.intent or "",), headline=headline)


class MissingComponent(RootCauseKind):
    key = "missing_component"
    sentence = "The engine never returns some entities"
    remedy = "Add an extractor for it to the engine, or leave it unscored with --ignore-entity."
    heading = "Missing"
    # How often an entity must be expected before never getting it says something.
    FEWEST_MENTIONS, FEWEST_IF_TRAINED = 3, 5

    @classmethod
    def of_entities(cls, survey: Survey, verdict: Verdict, fold: str) -> Finding | None:
        missed = (entity_root(each.name) for each in verdict.entities if each.expected and each.kind.is_error)
        absent = (cls._entity(survey, name) for name in missed if name not in survey.returned_entities)
        return next(filter(None, absent), None)

    @classmethod
    def of_intent(cls, survey: Survey, verdict: Verdict, fold: str) -> Finding | None:
        expected = verdict.intent_classes[0] if verdict.intent_classes else ""
        if "/" not in expected or verdict.intent != base_intent(expected) or survey.selects_responses:
            return None
        return Finding(
            cls.key,
            "proven",
            f"The engine rightly says {verdict.intent}, and no answer of this run names a response.",
            (f"a response of {verdict.intent}",),
            headline="The model selects no responses",
            remedy="Add a ResponseSelector to the pipeline, and train again.",
        )

    @classmethod
    def _entity(cls, survey: Survey, name: str) -> Finding | None:
        mentions, is_trained = survey.expected_entities[name], name in survey.trained_entities
        is_untrained = survey.has_training and not is_trained
        if not is_untrained and mentions < (cls.FEWEST_IF_TRAINED if is_trained else cls.FEWEST_MENTIONS):
            return None
        reason = f"The truth expects {name} {counted(mentions, 'time')}, and no answer has it."
        headline = f"The engine never returns {name}" + (", and no sample marks it" if is_untrained else "")
        remedy = "Mark it in samples or add an extractor for it, or leave it unscored with --ignore-entity."
        return Finding(
            cls.key, "proven", reason, (name,), headline=headline, remedy=remedy if is_untrained else ""
        )


class TooFewSamples(RootCauseKind):
    key = "too_few_samples"
    sentence = "Intents with few samples or none"
    remedy = "Add samples of it."
    heading = "Intents"
    FEW = 5
    LEAST_RATIO = 1.5

    @classmethod
    def of_intent(cls, survey: Survey, verdict: Verdict, fold: str) -> Finding | None:
        if not verdict.intent_classes or verdict.is_out_of_scope:
            return None
        name = verdict.intent_classes[0]
        if name == survey.unlearned:
            return cls._may_be_out_of_scope(survey, name)
        if not survey.has_training:
            return None
        if not (count := survey.samples_of(name, fold)):
            # A model that gives the intent has learned from other data than this.
            if name in survey.answered_intents and not survey.is_pooled:
                return None
            remedy = "Add samples of it, or correct its name in the truth file."
            return cls._found("proven", name, f"{name} has no training sample", remedy=remedy)
        own, others = survey.error_rates(name)
        if count > cls.FEW or 2 * count > survey.usual_samples or own < cls.LEAST_RATIO * others:
            return None
        headline = f"{name} has only {counted(survey.samples_of(name, ''), 'sample')}"
        return cls._found(
            "likely",
            name,
            headline,
            f", where {survey.usual_samples:.0f} are usual. It is missed in {own:.0%} of its cases,"
            f" and other intents in {others:.0%}",
        )

    @classmethod
    def _may_be_out_of_scope(cls, survey: Survey, name: str) -> Finding:
        fault = "has no training sample" if survey.has_training else "is never answered"
        return cls._found(
            "proven" if survey.has_training else "likely",
            name,
            f"{name} {fault}: it may mean out of scope",
            remedy=f"Add samples of it. If it means out of scope, give --reject-intent {shlex.quote(name)}",
        )

    @classmethod
    def _found(
        cls, evidence: Evidence, name: str, headline: str, more: str = "", remedy: str = ""
    ) -> Finding:
        return Finding(cls.key, evidence, f"{headline}{more}.", (name,), headline=headline, remedy=remedy)


class UnreadValue(RootCauseKind):
    key = "unread_value"
    sentence = "No grammar reads some dates or amounts"
    remedy = (
        "Give the engine a grammar, a synonym or a dictionary entry for them. More samples will not help."
    )
    heading = "Words"

    @classmethod
    def shown(cls, subject: str) -> str:
        return quoted(subject)

    @classmethod
    def of_entities(cls, survey: Survey, verdict: Verdict, fold: str) -> Finding | None:
        for each in verdict.entities:
            if each.kind is Kind.WRONG_VALUE and each.expected and each.got and each.got.literal:
                wanted, words = each.expected.stated_value, each.got.literal
                has_right_words = each.expected.literal in (None, words)
                needs_reading = type(wanted) in (dict, int, float)
                if has_right_words and needs_reading and found_value(each.got) == words:
                    reason = f"The engine finds {quoted(words)} as {each.name}, and gives it no value."
                    headline = f"No grammar reads {quoted(words)} as a value of {each.name}"
                    return Finding(cls.key, "proven", reason, (words,), headline=headline)
        return None


class EdgeConflict(RootCauseKind):
    key = "edge_conflict"
    sentence = "A value's edge is marked in two ways"
    remedy = "Settle whether the word belongs to the value, and mark training and truth alike."
    heading = "Words"
    LEAST_DISSENT = 0.25

    @classmethod
    def shown(cls, subject: str) -> str:
        return quoted(subject)

    @classmethod
    def of_entities(cls, survey: Survey, verdict: Verdict, fold: str) -> Finding | None:
        spans = (each for each in verdict.entities if each.kind is Kind.WRONG_SPAN and survey.has_training)
        return next(filter(None, (cls._of_span(survey, each, fold) for each in spans)), None)

    @classmethod
    def _of_span(cls, survey: Survey, entity: EntityVerdict, fold: str) -> Finding | None:
        assert entity.expected and entity.got
        wanted, got = plain_words(entity.expected.words), plain_words(found_words(entity.got))
        short, long = sorted((wanted, got), key=len)
        if not short or len(short) == len(long) or short not in (long[: len(short)], long[-len(short) :]):
            return None
        is_after = short == long[: len(short)]
        pair = (short[-1], long[len(short)]) if is_after else (long[-len(short) - 1], short[0])
        kept = 0 if is_after else 1
        inside, outside = survey.edges(entity_root(entity.name), pair, kept, fold)
        with_engine = inside if got is long else outside
        if not with_engine or with_engine < cls.LEAST_DISSENT * (inside + outside):
            return None
        word = f"{quoted(pair[1 - kept])} {'after' if is_after else 'before'} {quoted(pair[kept])}"
        # A cross-validation's folds count differently, and are still one root cause.
        reason, headline = (
            f"{word} is {cls._counts(*survey.edges(entity_root(entity.name), pair, kept, part), entity.name)}"
            for part in (fold, "")
        )
        return Finding(cls.key, "likely", f"{reason}.", (" ".join(pair),), headline=headline)

    @staticmethod
    def _counts(inside: int, outside: int, name: str) -> str:
        if inside and outside:
            return f"inside {name} in {counted(inside, 'sample')} and outside in {outside:,}"
        side, other = ("inside", "outside") if inside else ("outside", "inside")
        return f"{side} {name} in {counted(inside or outside, 'sample')}, and {other} in the truth"
