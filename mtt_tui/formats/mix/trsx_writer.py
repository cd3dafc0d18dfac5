"""Writing a whole Mix project: the ontology that its samples need, its dictionaries, and the samples."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from xml.sax.saxutils import escape, quoteattr

from mtt_tui.formats.mix.rewrite import NAMESPACE, sample_content
from mtt_tui.formats.mix.trsx import Span, links_of, nested_spans
from mtt_tui.model.annotations import OPERATORS, Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Lexicon

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
PREDEFINED = re.compile(r"nuance_\w+|DATE|TIME|YES_NO|REF_(?:PLACE|THING|PERSON|MOMENT)|AND|OR|NOT")
"""The entities that Mix has without being told."""
_ONTOLOGY = "http://localhost:8080/resources/ontology-1.0.xml"


def is_mix_name(name: str) -> bool:
    """The schema asks for an XML name without a colon."""
    return bool(re.fullmatch(r"[^\W\d][\w.-]*", name))


def format_project(
    cases: Sequence[Case], lexicon: Lexicon, language: str | None, unverified: Container[str] = ()
) -> str:
    """Entities are placed, in order and apart. The cases whose keys are `unverified` may lack some."""
    ontology = [*_element("intents", _intents(cases)), *_element("concepts", _concepts(cases, lexicon))]
    sections = [
        *_element("ontology", ontology, base=_ONTOLOGY),
        *_element("dictionaries", _dictionaries(lexicon)),
        *_element("samples", (_sample(case, case.key not in unverified) for case in cases)),
    ]
    attributes = {"xmlns:nuance": NAMESPACE, "xml:lang": language or "", "nuance:version": "2.6"}
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', *_element("project", sections, **attributes)]
    return "\n".join(lines) + "\n"


def _element(tag: str, inside: Iterable[str] = (), /, **attributes: str) -> list[str]:
    """Its lines. There are none if it would say nothing, or what XML forbids."""
    lines, opening = [f"  {line}" for line in inside], tag + _attributes(attributes)
    if NOT_XML.search(opening) or not (lines or attributes):
        return []
    return [f"<{opening}>", *lines, f"</{tag}>"] if lines else [f"<{opening}/>"]


def _attributes(attributes: dict[str, str]) -> str:
    return "".join(f" {name}={quoteattr(value)}" for name, value in attributes.items() if value)


def _intents(cases: Sequence[Case]) -> Iterator[str]:
    linked: dict[str, dict[str, None]] = {}
    for case in cases:
        if case.intent and case.intent != "NO_INTENT":
            outermost = (name for entity in case.entities or () for name in _declared(entity.label)[:1])
            linked.setdefault(case.intent, {}).update(dict.fromkeys(outermost))
    for intent, names in linked.items():
        links = (line for name in names for line in _element("link", conceptref=name))
        yield from _element("intent", _element("links", links), name=intent)


def _declared(path: str) -> list[str]:
    return [link for link in links_of(path) if link not in OPERATORS]


def _concepts(cases: Sequence[Case], lexicon: Lexicon) -> Iterator[str]:
    relations = defaultdict[str, dict[str, str]](dict)
    names = [*lexicon.dictionaries, *lexicon.regexes, *lexicon.is_a, *lexicon.is_a.values()]
    for entity in (entity for case in cases for entity in case.entities or ()):
        names += _declared(entity.chain or entity.label)
        for parent, child in pairwise(_declared(entity.label)):
            relations[parent][child] = "hasA"
    for name, kind in lexicon.is_a.items():
        relations[name][kind] = "isA"
    for name in dict.fromkeys(names):
        patterns = (each for each in lexicon.regexes.get(name, ()) if not NOT_XML.search(each))
        related = (
            _element("relation", type=kind, conceptref=other) for other, kind in relations[name].items()
        )
        inside = [f"<regex>{escape(each)}</regex>" for each in patterns]
        inside += _element("relations", (line for lines in related for line in lines))
        if inside or not PREDEFINED.fullmatch(name):
            yield from _element("concept", inside, name=name)


def _dictionaries(lexicon: Lexicon) -> Iterator[str]:
    for name, table in lexicon.dictionaries.items():
        entries = (_element("entry", literal=words, value=value) for words, value in table.items() if words)
        yield from _element("dictionary", (line for lines in entries for line in lines), conceptref=name)


def _sample(case: Case, is_verified: bool) -> str:
    entities = case.entities or ()
    spans = nested_spans(entities, list(_joined(entities)), {})
    attributes = {
        "intentref": case.intent or "",
        "count": "1",
        "excluded": str(case.excluded).lower(),
        "fullyVerified": str(is_verified and bool(case.intent)).lower(),
    }
    # A line break beside a tag would be taken for the file's own layout.
    text = re.sub(r"[\r\n]", " ", case.text)
    return f"<sample{_attributes(attributes)}>{sample_content(text, spans)}</sample>"


def _joined(entities: Sequence[Annotation]) -> Iterator[Span]:
    """One AND or OR round the neighbours that it joins."""
    for name, group in groupby(entities, lambda entity: links_of(entity.label)[0]):
        if name in ("AND", "OR"):
            members = tuple(Span(each.label, each.start or 0, each.end or 0, ()) for each in group)
            yield Span(name, members[0].start, members[-1].end, members)
