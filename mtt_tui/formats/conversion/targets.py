"""Any data as a truth TSV, as Rasa's YAML or as a Mix project."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from mtt_tui.formats.conversion.losses import (
    Losses,
    Written,
    lose_cells,
    lose_excluded_marks,
    lose_lexicon,
    lose_rasa_extras,
)
from mtt_tui.formats.entity_offsets import cut_word, with_offsets
from mtt_tui.formats.mix.trsx import links_of
from mtt_tui.formats.mix.trsx_writer import NOT_XML, PREDEFINED, format_project, is_mix_name
from mtt_tui.formats.rasa.yaml_writer import UNPRINTABLE, format_rasa_yaml, marked_up, with_dictionaries
from mtt_tui.formats.table.tsv import format_truth
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset, Lexicon
from mtt_tui.text.language import language_code
from mtt_tui.text.spans import Locator, Span, overlap

MOST_SAMPLE_CHARACTERS = 500
_Dictionaries = dict[str, dict[str, str]]


def marked(case: Case, language: str, losses: Losses, *, may_share_words: bool) -> Case:
    """With only the entities that can be marked, in order, each with its words and any other plain value."""
    if case.entities is None:
        losses.of_case("row", "with unscored entities will expect none", case)
    # "New York" must find its place before "York" takes it.
    stated = sorted(case.entities or (), key=lambda each: (each.start is None, -len(each.words)))
    placed = with_offsets(replace(case, entities=tuple(stated)), language).entities or ()
    locator, kept = Locator(case.text, case.text, language), list[Annotation]()
    for entity, found in zip(stated, placed, strict=True):
        places = locator.likeliest(entity)
        if not places:
            kind = "a structured value" if _is_structured(entity.stated_value) else "words not in the text"
            losses.of_case("entity", f"dropped, for having {kind}", case, entity.label)
        elif found.start is None or any(_clash(found, other, may_share_words) for other in kept):
            losses.of_case("entity", "dropped, for overlapping another", case, entity.label)
        else:
            words = case.text[found.start : found.end]
            value = _plain_value(entity, words, case, losses)
            kept.append(replace(found, value=None, literal=words, canonical=value, formatted_literal=None))
            if _is_guess(entity, places, placed):
                losses.of_case("entity", "put on the first of several like words", case, entity.label)
    return replace(case, entities=tuple(sorted(kept, key=_span)))


def _plain_value(entity: Annotation, words: str, case: Case, losses: Losses) -> Json:
    value = entity.stated_value
    if entity.formatted_literal not in (None, words):
        losses.of_case("formatted literal", "dropped", case, entity.label)
    if _is_structured(value):
        losses.of_case("structured value", "dropped, leaving the words", case, entity.label)
        return None
    return None if value in ("", words) else value


def _is_structured(value: Json) -> bool:
    return isinstance(value, bool | list | dict)


def _is_guess(entity: Annotation, places: list[Span], placed: tuple[Annotation, ...]) -> bool:
    """Whether its words are in several places, unless the others are its own or part of longer entities."""

    def is_settled(place: Span) -> bool:
        over = (each for each in placed if overlap(place, _span(each)))
        return any(each.label == entity.label or _span(each) != place for each in over)

    return not all(map(is_settled, places))


def _clash(one: Annotation, other: Annotation, may_share_words: bool) -> bool:
    return overlap(_span(one), _span(other)) and not (may_share_words and _span(one) == _span(other))


def _span(entity: Annotation) -> Span:
    return entity.start or 0, entity.end or 0


def as_tsv(dataset: Dataset, losses: Losses) -> Written:
    lose_excluded_marks(dataset, losses)
    lose_rasa_extras(dataset, losses)
    lose_lexicon(dataset.lexicon, Lexicon(), losses)
    for case in dataset.cases:
        for entity in case.entities or ():
            if entity.start is not None and entity.literal and case.text.count(entity.literal) > 1:
                losses.of_case("entity", "no longer tied to one of several like words", case, entity.label)
    return Written(format_truth(dataset.rows), dataset.rows)


def as_rasa(dataset: Dataset, losses: Losses) -> Written:
    lose_cells(dataset, losses)
    lose_excluded_marks(dataset, losses)
    language, cases = language_code(dataset.language), []
    for case in dataset.cases:
        if why := _why_left_out(case):
            losses.of_case("row", f"left out, {why}", case)
        else:
            cases.append(marked(case, language, losses, may_share_words=True))
    if not dataset.format.startswith("rasa"):
        slashed = dict.fromkeys(case.intent for case in cases if case.intent and "/" in case.intent)
        losses.of_names("intent", "with a /, which to Rasa means a retrieval intent", slashed)
    lexicon = _rasa_lexicon(dataset.lexicon, losses)
    return Written(
        format_rasa_yaml(cases, _printable(lexicon), dataset.originals, dataset.responses), cases, lexicon
    )


def _why_left_out(case: Case) -> str | None:
    if not case.text.strip():
        return "for having no words"
    if not case.intent:
        return "for having no intent"
    if case.intent.count("/") > 1:
        return "since Rasa refuses an intent with more than one /"
    # Rasa takes whatever follows `][` for a list of entities.
    if "][" in case.text or marked_up(replace(case, entities=())) is None:
        return "for text that is too long, or that Rasa would take for markup"
    return None


def _rasa_lexicon(lexicon: Lexicon, losses: Losses) -> Lexicon:
    """A synonym holds for every entity, so a word that has two values can be none."""
    values = defaultdict[str, set[str]](set)
    for table in lexicon.dictionaries.values():
        for word, value in table.items():
            values[word].add(value or word)
    twofold = [word for word, its in values.items() if len(its) > 1 and word not in lexicon.synonyms]
    losses.of_names("dictionary word", "without a synonym, since its value depends on the entity", twofold)
    merged, unsure = with_dictionaries(lexicon), set(twofold)
    synonyms = {word: value for word, value in merged.synonyms.items() if word not in unsure}
    return replace(merged, dictionaries={}, synonyms=synonyms)


def _printable(lexicon: Lexicon) -> Lexicon:
    """Rasa reads these lists only as plain lines."""

    def lines(items: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(item for item in items if item.strip() and not UNPRINTABLE.search(item))

    return Lexicon(
        synonyms={word: value for word, value in lexicon.synonyms.items() if lines((word,))},
        lookups={name: kept for name, items in lexicon.lookups.items() if (kept := lines(items))},
        regexes={name: kept for name, items in lexicon.regexes.items() if (kept := lines(items))},
    )


def as_trsx(dataset: Dataset, losses: Losses) -> Written:
    lose_cells(dataset, losses)
    lose_rasa_extras(dataset, losses)
    language, cases, unverified = language_code(dataset.language), [], set()
    for case in dataset.cases:
        if not case.text.strip():
            losses.of_case("row", "left out, for having no words", case)
        elif NOT_XML.search("".join((case.text, case.intent or "", *(e.label for e in case.entities or ())))):
            losses.of_case("row", "left out, for a character that XML forbids", case)
        else:
            cases.append(held := marked(case, language, losses, may_share_words=False))
            # A project's own marks of what was verified are not read, so none is made up.
            is_unsure = case.entities is None or (dataset.format == "trsx" and not case.entities)
            if is_unsure or len(case.entities or ()) > len(held.entities or ()):
                unverified.add(case.key)
            for entity in (each for each in held.entities or () if cut_word(each, case.text)):
                losses.of_case("word", "split in two at an entity's edge", case, entity.label)
            if len(case.text) > MOST_SAMPLE_CHARACTERS:
                losses.of_case("row", f"written, but over Mix's {MOST_SAMPLE_CHARACTERS} characters", case)
    lexicon = _mix_lexicon(dataset.lexicon, cases, losses)
    cases = [replace(case, entities=tuple(map(_as_concept, case.entities or ()))) for case in cases]
    names = (name for case in cases for name in (case.intent, *_links(case)) if name)
    refused = [
        n for n in dict.fromkeys((*names, *lexicon.dictionaries, *lexicon.regexes)) if not is_mix_name(n)
    ]
    losses.of_names("name", "written unchanged, though TRSX forbids it; rename before importing", refused)
    if not dataset.language:
        losses.note("no language is known, so Mix will take it for en-US: set xml:lang if it is another")
    return Written(format_project(cases, lexicon, dataset.language, unverified), cases, lexicon)


def _links(case: Case) -> list[str]:
    return [link for entity in case.entities or () for link in links_of(entity.chain or entity.label)]


def _as_concept(entity: Annotation) -> Annotation:
    """Mix has no roles. Its way is an entity of its own, which isA the plain one."""
    chain = entity.chain
    if entity.label != entity.name:
        chain = f"{entity.label}:{links_of(entity.name)[-1]}"
    return Annotation(entity.label, literal=entity.literal, start=entity.start, end=entity.end, chain=chain)


def _mix_lexicon(lexicon: Lexicon, cases: Sequence[Case], losses: Losses) -> Lexicon:
    dictionaries = {name: dict(table) for name, table in lexicon.dictionaries.items()}
    for name, listed in lexicon.lookups.items():
        for word in listed:
            dictionaries.setdefault(name, {}).setdefault(_spaced(word), lexicon.synonyms.get(word, word))
    named = {name: {*table, *table.values()} for name, table in dictionaries.items()}
    for case in cases:
        for entity in case.entities or ():
            name, words = links_of(entity.chain or entity.name)[-1], _spaced(entity.literal or "")
            value = words if entity.canonical is None else str(entity.canonical)
            named.setdefault(name, set()).update((words, value))
            if entity.canonical is not None and not _enter(dictionaries, name, words, value):
                losses.of_case("value", "dropped, since no dictionary can hold it", case, entity.label)
    # A synonym belongs to each entity that has its word or its value.
    for word, value in lexicon.synonyms.items():
        owners = [name for name, known in named.items() if word in known or value in known]
        if not [name for name in owners if _enter(dictionaries, name, _spaced(word), value)]:
            losses.of_names("synonym", "dropped, since no entity has its word or value", [word])
    regexes = {name: ("|".join(patterns),) for name, patterns in lexicon.regexes.items() if patterns}
    return Lexicon(dictionaries, {**lexicon.is_a, **_roles(cases)}, regexes=regexes)


def _enter(dictionaries: _Dictionaries, name: str, words: str, value: str) -> bool:
    """Whether the entity's dictionary now gives the words this value."""
    return (
        not PREDEFINED.fullmatch(name) and dictionaries.setdefault(name, {}).setdefault(words, value) == value
    )


def _roles(cases: Iterable[Case]) -> dict[str, str]:
    entities = (entity for case in cases for entity in case.entities or () if entity.label != entity.name)
    return {links_of(entity.label)[-1]: links_of(entity.name)[-1] for entity in entities}


def _spaced(words: str) -> str:
    return " ".join(words.split())
