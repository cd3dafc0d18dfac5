"""TRSX, the XML in which Mix exports a project."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from lxml import etree
from lxml.etree import _Element

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.files import check_row_length
from mtt_tui.model.annotations import OPERATORS, Annotation
from mtt_tui.model.cases import Case, numbered
from mtt_tui.model.dataset import Dataset, Lexicon
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.text.display import counted

MAX_NESTING = 32
# Thai, kana, Han and their punctuation: scripts that are written without spaces.
_UNSPACED = re.compile(
    "[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]"
)
_UNSPACED_LANGUAGES = ("zh", "cmn", "yue", "ja", "jp", "th")
_WORD = re.compile(r"(\s*+)(\S+)")
# Mix stores sentences tokenised: "my flight status ?".
_CLINGS = re.compile(r"[?.,!;:]+$|['’]s\b")
_CLINGS_IN_FRENCH = re.compile(r"[.,]+$|['’]s\b")
_ELISION = re.compile(r"(?:\b[cdjlmnst]|qu|ll|\bun)['’]$", re.IGNORECASE)
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_SAMPLES = "{*}samples/{*}sample"
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_Relations = list[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class Span:
    """An `annotation` element, placed in the sentence."""

    concept: str
    start: int
    end: int
    children: tuple["Span", ...]


def read_sentence(sample: _Element, language: str | None) -> tuple[str, tuple[Span, ...]]:
    """The sentence and its outermost annotations."""
    sentence = _Sentence((language or "").lower())
    spans = sentence.add_content(sample, depth=0)
    return sentence.text, spans


def links_of(path: str) -> list[str]:
    """`pizza:size` is one entity inside another, but `Place::From` is one name."""
    return re.split("(?<=[^:]):(?=[^:])", path)


def nested_spans(
    entities: Sequence[Annotation], before: Sequence[Span], is_a: Mapping[str, str]
) -> list[Span]:
    """The elements for entities that are in order and apart. Parents keep the extent they had `before`."""
    paths = []
    for entity in entities:
        links = links_of(entity.chain or entity.label)
        if not entity.chain and (kind := is_a.get(links[-1])) and not _has_leaf(before, links):
            links.append(kind)
        paths.append(_EntityPath(links, len(links_of(entity.label)) - 1, entity.start or 0, entity.end or 0))
    return _nested(paths, before)


class _EntityPath(NamedTuple):
    links: list[str]
    parents: int
    """How many of the links have other children, or may have."""
    start: int
    end: int


def _has_leaf(spans: Sequence[Span], links: Sequence[str]) -> bool:
    named = (span for span in spans if span.concept == links[0])
    return any(_has_leaf(span.children, links[1:]) if links[1:] else not span.children for span in named)


def _nested(paths: list[_EntityPath], before: Sequence[Span]) -> list[Span]:
    def parent(path: _EntityPath) -> Span:
        """As it was, or else just round these words."""
        alike = (s for s in before if path.parents and s.concept == path.links[0] and s.children)
        new = Span(path.links[0], path.start, path.end, ())
        return next((span for span in alike if span.start < path.end and path.start < span.end), new)

    groups = [(old, list(own)) for old, own in groupby(paths, parent)]
    spans: list[Span] = []
    for index, (old, own) in enumerate(groups):
        inner = [path._replace(links=path.links[1:], parents=max(path.parents - 1, 0)) for path in own]
        following = groups[index + 1][1][0].start if groups[index + 1 :] else old.end
        start = old.start if (spans[-1].end if spans else 0) <= old.start <= own[0].start else own[0].start
        end = old.end if own[-1].end <= old.end <= following else own[-1].end
        spans.append(
            Span(old.concept, start, end, tuple(_nested([p for p in inner if p.links], old.children)))
        )
    return spans


class _Sentence:
    def __init__(self, language: str) -> None:
        self.text = ""
        self._clings = _CLINGS_IN_FRENCH if language.startswith("fr") else _CLINGS
        self._unspaced_language = language.startswith(_UNSPACED_LANGUAGES)

    def add_content(self, element: _Element, depth: int) -> tuple[Span, ...]:
        if depth > MAX_NESTING:
            raise InputError(f"annotations are nested more than {MAX_NESTING} deep. Flatten them.")
        spans = []
        self._add_words(element.text)
        for child in element:
            spans.append(self._add_annotation(child, depth + 1))
            self._add_words(child.tail)
        return tuple(spans)

    def _add_annotation(self, element: _Element, depth: int) -> Span:
        concept = (element.get("conceptref") or "").strip()
        if not str(element.tag).endswith("annotation") or not concept:
            raise InputError('the sample holds markup other than <annotation conceptref="...">. Correct it.')
        start = len(self.text)
        children = self.add_content(element, depth)
        if len(self.text) == start:
            raise InputError(f"the annotation {concept} covers no words. Put it round them, or remove it.")
        return Span(concept, start + (self.text[start] == " "), len(self.text), children)

    def _add_words(self, words: str | None) -> None:
        for index, (gap, word) in enumerate(_WORD.findall((words or "").rstrip())):
            typed_gap = index > 0 or (gap != "" and "\n" not in gap)
            self.text += f" {word}" if self._needs_space(word, typed_gap) else word

    def _needs_space(self, word: str, typed_gap: bool) -> bool:
        if not self.text or self._clings.match(word):
            return False
        if typed_gap:
            return True
        edges = self.text[-1] + word[0]
        # A Chinese name in an English sentence keeps its spaces.
        if _UNSPACED.search(edges) and (self._unspaced_language or not re.search("[A-Za-z]", edges)):
            return False
        return not _ELISION.search(self.text[-4:])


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
