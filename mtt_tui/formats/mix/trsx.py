"""TRSX, the XML in which Mix exports a project."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from lxml import etree
from lxml.etree import _Element

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.files import check_row_length
from mtt_tui.formats.mix.sentence import Span, read_sentence
from mtt_tui.model.cases import OPERATORS, Annotation, Case, numbered
from mtt_tui.model.dataset import Dataset, Lexicon
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.text.display import counted

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_SAMPLES = "{*}samples/{*}sample"
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_Relations = list[tuple[str, str]]


def read_trsx(file: TextFile) -> Dataset:
    project = _project(file)
    language = project.get(_LANGUAGE)
    has_a = _relations(project, "hasA")
    cases, problems, unverified, mentions = [], [], [], 0
    for sample in project.iterfind(_SAMPLES):
        line: int = sample.sourceline  # type: ignore[assignment]
        try:
            text, spans = read_sentence(sample, language)
            cases.append(_case(sample, text, tuple(_annotations(spans, text, has_a)), line))
        except InputError as error:
            problems.append(Problem("error", error.problem.message, str(file.path), line))
            continue
        mentions += len(spans)
        if not spans and sample.get("fullyVerified") in ("false", "0"):
            unverified.append(line)
    if unverified:
        message = (
            f"{counted(len(unverified), 'unverified sample')} with no annotation, starting here, "
            "will expect no entity. Annotate any that mention one."
        )
        problems.append(Problem("warning", message, str(file.path), unverified[0]))
    lexicon = _lexicon(project)
    return Dataset(
        file.path, "trsx", numbered(cases), lexicon, tuple(problems), language, file.digest, mentions
    )


def case_elements(file: TextFile) -> list[int]:
    """For each case of `read_trsx`, its number among all the file's elements, in the order they open."""
    project = _project(file)
    numbers = {element: number for number, element in enumerate(project.iter("*"))}
    return [numbers[sample] for sample, _ in _readable(project)]


def sample_spans(file: TextFile) -> list[tuple[Span, ...]]:
    """For each case of `read_trsx`, its annotations as they nest."""
    return [spans for _, spans in _readable(_project(file))]


def _readable(project: _Element) -> Iterator[tuple[_Element, tuple[Span, ...]]]:
    for sample in project.iterfind(_SAMPLES):
        with suppress(InputError):
            text, spans = read_sentence(sample, project.get(_LANGUAGE))
            _case(sample, text, (), 0)
            yield sample, spans


def _project(file: TextFile) -> _Element:
    root = _parse(file)
    name = str(root.tag).rpartition("}")[2]
    sections = (root.find(f"{{*}}{section}") for section in ("ontology", "dictionaries", "samples"))
    in_mix_namespace = any("nuance.com" in uri for uri in root.nsmap.values())
    if name != "project" or not (in_mix_namespace or any(section is not None for section in sections)):
        cause = f"this XML is not a Mix project: its root <{name}> is not a TRSX <project>."
        raise InputError(f"{cause} Export the project from Mix as TRSX.", file.path, 1)
    return root


def _parse(file: TextFile) -> _Element:
    text = file.text
    if "<!ENTITY" in text:
        line = text.count("\n", 0, text.index("<!ENTITY")) + 1
        raise InputError("XML entities are not expanded. Write their text in place.", file.path, line)
    # The text is decoded already, and an editor may have left the declared encoding behind.
    text = re.sub(r"\A\s*<\?xml\s[^>]*\?>", lambda found: re.sub(".", " ", found[0]), text)
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r"\s*, line \d+, column \d+$", "", error.msg)
        message = f"broken XML: {cause}. Correct it (write & as &amp;), or export the project again."
        raise InputError(message, file.path, error.lineno, (error.offset or 0) + 1) from None


def _case(sample: _Element, text: str, entities: tuple[Annotation, ...], line: int) -> Case:
    if not text:
        raise InputError("the sample has no words. Add them, or remove it.")
    check_row_length([text])
    written = sample.get("excluded") or "false"
    excluded = _BOOLEANS.get(written.strip().lower())
    if excluded is None:
        raise InputError(f'excluded="{written}" is not a boolean. Write "true" or "false".')
    return Case(text, (sample.get("intentref") or "").strip() or None, entities, line=line, excluded=excluded)


def _annotations(
    spans: Iterable[Span], text: str, has_a: _Relations, above: str = ""
) -> Iterator[Annotation]:
    """One annotation per leaf, named by its path. An isA chain is one leaf, named by its outermost link."""
    for span in spans:
        name = chain = above + span.concept
        while _is_chain_link(span, has_a):
            span = span.children[0]
            chain += f":{span.concept}"
        if span.children:
            yield from _annotations(span.children, text, has_a, f"{chain}:")
        else:
            literal = text[span.start : span.end]
            yield Annotation(
                name, literal=literal, start=span.start, end=span.end, chain=chain if chain != name else None
            )


def _is_chain_link(span: Span, has_a: _Relations) -> bool:
    if len(span.children) != 1:
        return False
    child = span.children[0]
    link = (span.concept, child.concept)
    return (
        (child.start, child.end) == (span.start, span.end)
        and OPERATORS.isdisjoint(link)
        and link not in has_a
    )


def _lexicon(project: _Element) -> Lexicon:
    dictionaries: dict[str, dict[str, str]] = {}
    for dictionary in project.iterfind("{*}dictionaries/{*}dictionary"):
        entries = dictionaries.setdefault(dictionary.get("conceptref", ""), {})
        for entry in dictionary.iterfind("{*}entry"):
            if literal := " ".join(entry.get("literal", "").split()):
                entries.setdefault(literal, entry.get("value", ""))
    regexes = {
        concept.get("name", ""): (pattern,)
        for concept in _concepts(project)
        if (pattern := (concept.findtext("{*}regex") or "").strip())
    }
    return Lexicon(dictionaries, dict(_relations(project, "isA")), regexes=regexes)


def _relations(project: _Element, kind: str) -> _Relations:
    return [
        (concept.get("name", ""), relation.get("conceptref", ""))
        for concept in _concepts(project)
        for relation in concept.iterfind("{*}relations/{*}relation")
        if relation.get("type") == kind
    ]


def _concepts(project: _Element) -> Iterator[_Element]:
    return project.iterfind("{*}ontology/{*}concepts/{*}concept")
