"""The scoring options, compiled once for a run."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from mtt_tui.config.options import ScoringOptions
from mtt_tui.config.spec import EVERY_ENTITY
from mtt_tui.formats.adjmap import parse_adjmap
from mtt_tui.model.annotations import OPERATORS, Annotation, entity_label
from mtt_tui.model.answers import Entity
from mtt_tui.model.cases import Case, base_intent, covers
from mtt_tui.model.modes import Mode
from mtt_tui.model.rejecting import DEFAULT_REJECT_INTENT, is_reject_name, reject_intent_among
from mtt_tui.model.stories import UserTurn
from mtt_tui.text.display import counted
from mtt_tui.text.language import language_code
from mtt_tui.text.normalise import joined, normalise
from mtt_tui.text.numbers import LANGUAGES_WITH_NUMBER_WORDS
from mtt_tui.text.writing import Word, value_words

_PRETRAINED_EXTRACTORS = ("duckling", "spacy")
_STORY_RULES = (
    "A story fails if one step is wrong; every action is scored, the listens too",
    "End to end, a turn needs its intent, and each entity's exact span, value, role and group",
)


@lru_cache(maxsize=1 << 12)
def chain_labels(chain: str, group: str | None, role: str | None) -> tuple[str, ...]:
    """Every label that names a found entity: one for each leading part of its chain, shortest first."""
    links = chain.split(":")
    return tuple(entity_label(":".join(links[: count + 1]), group, role) for count in range(len(links)))


def utterances_of(cases: Iterable[Case]) -> Iterator[Case | UserTurn]:
    """Whatever has an intent and entities: each case, or each user turn of its story."""
    for case in cases:
        if case.story:
            yield from (step for step in case.story.steps if isinstance(step, UserTurn))
        else:
            yield case


class Rules:
    """How text and names compare. `cases` is the whole truth, whose names decide how found ones are read."""

    def __init__(
        self, options: ScoringOptions, mode: Mode, cases: Iterable[Case] = (), *, use_asr_results: bool = True
    ) -> None:
        """`use_asr_results` is false where NLU got the transcription although ASR ran."""
        self.options = options
        self.mode = mode
        self.use_asr_results = use_asr_results
        self.language = language_code(options.language)
        self.adjmap = parse_adjmap(options.adjmap)
        self.reads_spoken_forms = not options.strict and options.normaliser != "whisper"
        """In transcripts. Values are read so unless the run is strict."""
        # Values and intents repeat from case to case, where whole sentences do not.
        self.value_text = lru_cache(maxsize=1 << 16)(self._value_text)
        self.intent_name = lru_cache(maxsize=1 << 14)(self._intent_name)
        intents, names = set(), set()
        for case in utterances_of(cases):
            intents.add(case.intent)
            for annotation in case.entities or ():
                names.add(annotation.name)
        self.intents = {self.intent_name(intent) for intent in intents if intent}
        own = None if mode.uses_bot else reject_intent_among(self.intents)
        self.reject_label = options.reject_intent or own or DEFAULT_REJECT_INTENT
        """As a truth file would write it."""
        self.reject_intent = self.intent_name(self.reject_label)
        self.is_rejection = lru_cache(maxsize=1 << 14)(self._is_rejection)
        self.has_out_of_scope = any(map(self.is_out_of_scope, self.intents))
        # A TSV may hold the role in the name: `city.origin` annotates the type `city`.
        self._entity_names = names | {name.partition(".")[0] for name in names}
        # Where the truth writes a chain by its leading part, ignoring the chain must cover that part too.
        leading = {part for name in options.ignore_entities for part in chain_labels(name, None, None)}
        self._ignored = {*options.ignore_entities, *(leading & names)}

    def text(self, text: str) -> str:
        """A transcript in the one spelling that known marks hold."""
        if self.adjmap.rules:
            text = self.adjmap.apply(text)
        return text if self.options.strict else normalise(text, self.language)

    def value_words(self, value: str) -> tuple[Word, ...]:
        return value_words(self.adjmap.apply(value), self.language)

    def _value_text(self, value: str) -> str:
        if self.options.strict:
            return self.text(value)
        # A value that is all punctuation must not equal every other such value.
        return joined([word.text for word in self.value_words(value)]) or self.adjmap.apply(value).strip()

    def _intent_name(self, intent: str) -> str:
        name = self.adjmap.apply(intent).strip()
        return name if self.options.strict else unicodedata.normalize("NFC", name)

    def is_out_of_scope(self, name: str) -> bool:
        """Whether a row with this intent expects a rejection. Stories are scored as Rasa scores them."""
        return covers(self.reject_intent, name) and not self.mode.uses_bot

    def _is_rejection(self, intent: str | None) -> bool:
        """A usual name of rejecting keeps its own meaning where the truth has it beside the reject intent."""
        if not intent or self.is_out_of_scope(name := self.intent_name(intent)):
            return not self.mode.uses_bot
        if self.mode.uses_bot or not is_reject_name(name):
            return False
        return not any(covers(base_intent(name), each) for each in self.intents)

    def intent_class(self, name: str) -> str:
        """A found intent at the depth at which the truth labels it: `faq` or `faq/pets`."""
        base = base_intent(name)
        return base if name not in self.intents and base in self.intents else name

    def entity_name(self, entity: Entity) -> str:
        """A found entity's label as the truth would write it; else its outermost name, with any operators."""
        if ":" not in entity.name:
            return entity.label
        chains = chain_labels(entity.name, None, None)
        annotated = [chain for chain in reversed(chains) if chain in self._entity_names]
        named = [chain for chain in chains if chain.rpartition(":")[2] not in OPERATORS]
        return entity_label((annotated or named or [entity.name])[0], entity.group, entity.role)

    def is_ignored(self, entity: Entity | Annotation) -> bool:
        """A name covers the entity's roles and groups, and every chain that it leads."""
        return EVERY_ENTITY in self._ignored or any(
            label == name or label.startswith(f"{name}.")
            for name in self._ignored
            for label in chain_labels(entity.name, entity.group, entity.role)
        )

    def checks_nothing(self, case: Case) -> bool:
        """Whether no answer of NLU could be wrong."""
        return not case.intent and (case.entities is None or EVERY_ENTITY in self._ignored)

    def is_unscored(self, entity: Entity, case: Case) -> bool:
        """Whether it is ignored, or a Duckling or spaCy type that the truth never annotates."""
        if self._ignored and self.is_ignored(entity):
            return True
        if not entity.extractor or entity.name in self._entity_names:
            return False
        extractor = entity.extractor.lower()
        return any(name in extractor for name in _PRETRAINED_EXTRACTORS) and all(
            annotation.name != entity.name for annotation in case.entities or ()
        )

    def describe(self) -> list[str]:
        """The rules in force, in the order in which they apply."""
        lines = []
        if self.adjmap.rules:
            lines.append(
                f"Adjudication map: {counted(len(self.adjmap.rules), 'rule')}, applied to both sides"
            )
        if self.adjmap.problems:
            numbers = ", ".join(str(problem.line) for problem in self.adjmap.problems)
            lines.append(f"Adjudication map: unreadable and left out, line {numbers}")
        if self.mode is Mode.CHAT:
            return ["A case passes only if every check could be made, and every message was answered"]
        if self.mode.uses_bot:
            return [*lines, *_STORY_RULES, *self._describe_options()]
        lines.append(self._describe_text())
        if self.mode.uses_nlu:
            lines.append(
                "Intent and entity names are compared exactly; entities pair one to one, in any order"
            )
            lines += self._describe_options()
        if self.mode.uses_asr and self.options.normaliser == "whisper":
            kind = "English" if self.language == "en" else "basic"
            lines.append(f"Transcripts go through Whisper's {kind} normaliser instead; values do not")
        elif self.mode.uses_asr and not self.options.strict:
            lines.append("The same speech in another writing is no error; a tag such as [noise] is no word")
        if self.mode.uses_asr:
            unit = "character" if self.options.cer else "word"
            lines.append(f"The {unit} error rate is pooled: all errors over all reference {unit}s")
        if self.mode is Mode.ASR_NLU:
            lines.append("ASR fallbacks never count as passes, and are left out of intent and entity rates")
        return lines

    def _describe_options(self) -> list[str]:
        options, lines = self.options, []
        if self.has_out_of_scope:
            lines.append(f"{self.reject_label} is out of scope: a fallback, or no intent, is right for it")
        if options.threshold is not None:
            lines.append(
                f"Threshold {options.threshold:g}: a less confident intent counts as {self.reject_label}"
            )
        if options.n_best != 1:
            readings = f"the first {options.n_best} readings" if options.n_best else "the readings"
            lines.append(f"N-best: a case passes if any of {readings} is right")
        if options.ignore_entities:
            names = "all" if EVERY_ENTITY in self._ignored else ", ".join(options.ignore_entities)
            lines.append(f"Entities ignored on both sides: {names}")
        if self.mode is Mode.ASR_NLU and not self.use_asr_results:
            lines.append("NLU got the transcription, not what ASR heard: word errors fail no case")
        return lines

    def _describe_text(self) -> str:
        if self.options.strict:
            return "Strict: text is compared as written, with its case and punctuation"
        numbers = "as digits" if self.language in LANGUAGES_WITH_NUMBER_WORDS else "left as words"
        return (
            "Text is compared in Unicode NFC, ignoring case and sentence punctuation, "
            f"with hyphens as spaces and number words {numbers} ({self.language})"
        )
