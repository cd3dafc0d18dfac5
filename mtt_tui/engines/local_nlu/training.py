"""From a dataset to a model."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from mtt_tui.engines.base import Progress, no_progress
from mtt_tui.engines.local_nlu.amounts import AMOUNT
from mtt_tui.engines.local_nlu.config import TrainingSettings
from mtt_tui.engines.local_nlu.dates import DATE, TIME
from mtt_tui.engines.local_nlu.embeddings import Embeddings, load_embeddings
from mtt_tui.engines.local_nlu.intents import IntentClassifier
from mtt_tui.engines.local_nlu.locating import MentionFinder, Range
from mtt_tui.engines.local_nlu.model import NluModel, learn_edges
from mtt_tui.engines.local_nlu.phrases import Gazetteer, fine_tokens, has_joined_words, phrase_of
from mtt_tui.engines.local_nlu.sentences import Reader, Sentence, is_pattern
from mtt_tui.engines.local_nlu.tagger import Mention, TaggedSample, TagType
from mtt_tui.engines.local_nlu.tagger_training import Variants, tagger_in_training
from mtt_tui.engines.local_nlu.values import AMOUNT_GRAMMARS, Values, learn_values, stated_value
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset, Lexicon, lineage
from mtt_tui.model.errors import InputError
from mtt_tui.text.words import Token

_Located = tuple[Case, Sequence[Token], Sequence[Range | None]]
"""A sample, its tokens, and where each of its annotations is."""


Earlier = Callable[[Iterable[object]], NluModel | None]
"""From all that decides one half of a model, to a model that was trained on the same, if there is one."""


def usable_samples(dataset: Dataset) -> tuple[Case, ...]:
    """The samples that have text and a label, and are not excluded."""
    samples = tuple(
        case
        for case in dataset.cases
        if not case.excluded and case.text.strip() and (case.intent or case.entities is not None)
    )
    if not any(case.intent or case.entities for case in samples):
        raise InputError(
            "there is nothing to learn from: no sample has text and an intent or entity without being "
            "excluded. Name labelled training data with --train.",
            dataset.path,
        )
    return samples


def train_model(
    dataset: Dataset,
    settings: TrainingSettings | None = None,
    progress: Progress = no_progress,
    earlier: Earlier = lambda inputs: None,
) -> NluModel:
    """An exception raised by `progress` stops the training."""
    settings = settings or TrainingSettings()
    language = settings.language_for(dataset)
    samples = usable_samples(dataset)
    embeddings = load_embeddings(progress) if settings.embeddings else None
    progress("Reading the training samples", None)
    located, values = located_samples(dataset, samples, language)
    chains = sorted({a.chain or a.name for case in samples for a in case.entities or ()})
    dates = any(values.grammar_of(chain) == "calendar" for chain in chains)
    fine = any(map(has_joined_words, (*(case.text for case in samples), *dataset.lexicon.listed())))
    amounts = any(values.grammar_of(chain) in AMOUNT_GRAMMARS for chain in chains)
    reader = _reader(dataset.lexicon, language, dates, fine, amounts)
    sentences = [reader.read(case.text, tokens) for case, tokens, _ in located]

    # A sample with an entity that was not found is left out whole: its words are not known to be outside.
    examples = [
        TaggedSample(sentence, case.intent, _mentions(case.entities, spans))
        for sentence, (case, _, spans) in zip(sentences, located, strict=True)
        if sentence.words and case.entities is not None and all(spans)
    ]
    edges = learn_edges(examples, {chain: _anchors(chain, values) for chain in chains})
    variants = Variants(reader, edges.anchors, len(examples))
    labelled = [
        (sentence, case.intent) for sentence, case in zip(sentences, samples, strict=True) if case.intent
    ]
    for_intents = ((s.text, s.words, s.marks, intent) for s, intent in labelled)
    for_entities = ((e.sentence.words, e.sentence.marks, e.intent, e.mentions) for e in examples)
    reading = (
        language,
        reader.listed.entries,
        reader.patterns,
        dates,
        dict(edges.anchors),
        dict(values.is_a),
    )
    same_intents = earlier(("intents", settings.intent_cost, embeddings and embeddings.digest, *for_intents))
    same_tagger = earlier(("entities", reading, *for_entities))
    with tagger_in_training(() if same_tagger else examples, variants, values.is_a) as await_tagger:
        intents = same_intents.intents if same_intents else _intents(labelled, settings, embeddings, progress)
        if same_tagger:
            tagger = same_tagger.tagger
        else:
            progress("Training the entity model", 0)
            tagger = await_tagger(lambda done: progress("Training the entity model", done))
    kept = tuple(Case(case.text, case.intent, case.entities) for case in samples)
    return NluModel(reader, intents, tagger, edges, values, kept, tuple(_notes(dataset.lexicon, located)))


def _intents(
    labelled: Sequence[tuple[Sentence, str]],
    settings: TrainingSettings,
    embeddings: Embeddings | None,
    progress: Progress,
) -> IntentClassifier:
    progress("Training the intent model", 0)
    from mtt_tui.engines.local_nlu.intent_training import train_intents

    return train_intents(
        [sentence for sentence, _ in labelled],
        [intent for _, intent in labelled],
        settings.intent_cost,
        embeddings,
        lambda done: progress("Training the intent model", done),
    )


def located_samples(
    dataset: Dataset, samples: Sequence[Case], language: str
) -> tuple[list[_Located], Values]:
    """With the values that the lexicon and those samples give to an entity's words."""
    locator = MentionFinder(learn_values(dataset, _stated_phrases(samples, language), language), language)
    tokenised = ((case, fine_tokens(case.text, language)) for case in samples)
    located: list[_Located] = [
        (case, tokens, locator.locate(case.entities or (), tokens)) for case, tokens in tokenised
    ]
    return located, learn_values(dataset, _located_phrases(located), language)


def _stated_phrases(samples: Sequence[Case], language: str) -> Iterator[tuple[Annotation, str]]:
    """What the samples say outright about words and values; it helps to locate those that say less."""
    for case in samples:
        for annotation in case.entities or ():
            if (value := stated_value(annotation)) is not None:
                text = annotation.literal or (value if isinstance(value, str) else "")
                yield annotation, phrase_of(text, language)


def _located_phrases(located: Sequence[_Located]) -> Iterator[tuple[Annotation, str]]:
    for case, tokens, spans in located:
        for annotation, span in zip(case.entities or (), spans, strict=True):
            yield annotation, " ".join(token.text for token in tokens[slice(*span)]) if span else ""


def _mentions(annotations: Sequence[Annotation], spans: Sequence[Range | None]) -> list[Mention]:
    return [
        Mention(*span, TagType(annotation.chain or annotation.name, annotation.role, annotation.group))
        for annotation, span in zip(annotations, spans, strict=True)
        if span
    ]


def _reader(lexicon: Lexicon, language: str, dates: bool, fine: bool, amounts: bool) -> Reader:
    lists = (*lexicon.dictionaries.items(), *lexicon.lookups.items())
    listed = Gazetteer(
        (name, phrase_of(literal, language)) for name, literals in lists for literal in literals
    )
    patterns = {name: list(filter(is_pattern, sources)) for name, sources in lexicon.regexes.items()}
    return Reader(language, listed, patterns, dates, fine, amounts)


def _anchors(chain: str, values: Values) -> list[str]:
    grammar = values.grammar_of(chain)
    marks = [DATE, TIME] if grammar == "calendar" else [AMOUNT] if grammar in AMOUNT_GRAMMARS else []
    return list(dict.fromkeys(lineage(chain, values.is_a) + marks))


def _notes(lexicon: Lexicon, located: Sequence[_Located]) -> Iterator[str]:
    if lost := [case.text for case, _, spans in located if not all(spans)]:
        yield (
            f"{len(lost):,} of {len(located):,} training samples taught no entities, as an entity's words "
            f'were not found or overlap another\'s (the first is "{lost[0]}"). State each literal.'
        )
    for name, sources in sorted(lexicon.regexes.items()):
        if not all(map(is_pattern, sources)):
            yield f"A regex of {name} is not a valid pattern, and was left out of training."
