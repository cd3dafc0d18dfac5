"""Any data as a Mix project, whose entities take their values from dictionaries."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from mtt_tui.formats.conversion.losses import Losses, Written, lose_cells, lose_rasa_extras
from mtt_tui.formats.conversion.marks import marked
from mtt_tui.formats.mix.sentence import links_of
from mtt_tui.formats.mix.trsx_writer import NOT_XML, PREDEFINED, format_project, is_mix_name
from mtt_tui.formats.word_edges import cut_word
from mtt_tui.model.cases import Annotation, Case
from mtt_tui.model.dataset import Dataset, Lexicon
from mtt_tui.text.language import language_code

MOST_SAMPLE_CHARACTERS = 500
_Dictionaries = dict[str, dict[str, str]]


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
    lexicon = _lexicon(dataset.lexicon, cases, losses)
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


def _lexicon(lexicon: Lexicon, cases: Sequence[Case], losses: Losses) -> Lexicon:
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
