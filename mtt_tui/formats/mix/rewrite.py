"""Adding, changing, deleting and excluding samples of a TRSX, and changing no other byte of it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape, unescape

from mtt_tui.formats.archives import text_in
from mtt_tui.formats.changes import Changes, Splice, spliced
from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.mix.trsx import Span, case_elements, nested_spans, read_trsx, sample_spans
from mtt_tui.model.annotations import OPERATORS, entity_root
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset, Entry, Halves
from mtt_tui.model.rejecting import DEFAULT_REJECT_INTENT

# lxml would write the file anew and tells no offsets. It has checked the syntax, so a scan is enough.
_MARKUP = re.compile(
    r"""<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|<[^\s!?/>]++(?P<attributes>(?:[^>"']++|"[^"]*+"|'[^']*+')*+)>""",
    re.DOTALL,
)
_CLOSING = re.compile(r"<!--.*?-->|<!\[CDATA\[.*?\]\]>|</(?P<prefix>(?:[\w.-]+:)?)sample\s*>", re.DOTALL)
NAMESPACE = "https://developer.nuance.com/mix/nlu/trsx"
_REST_OF_LINE = re.compile(r"[ \t]*\r?\n")
_ATTRIBUTE = re.compile(r"""(?P<name>[^\s=]+)\s*=\s*(["'])(?P<value>.*?)\2""", re.DOTALL)


def with_excluded(file: TextFile, positions: Iterable[int]) -> str:
    """The file's raw text with `excluded="true"` on the cases at these positions."""
    tags = _sample_tags(file)
    return spliced(file.raw, (_attribute(tags[position], "excluded", "true") for position in positions))


def rewrite_project(file: TextFile, changes: Changes) -> str:
    tags, spans, is_a = _sample_tags(file), sample_spans(file), read_trsx(file).lexicon.is_a
    splices = []
    for index, (old, new) in changes.items():
        tag = tags[index]
        closing = next(
            found for found in _CLOSING.finditer(file.raw, tag.end()) if found["prefix"] is not None
        )
        if new.deleted:
            splices.append((*_with_its_line(file.raw, tag.start(), closing.end()), ""))
            continue
        if new.intent != old.intent:
            splices.append(_attribute(tag, "intentref", new.intent))
        if new.excluded != old.excluded:
            splices.append(_attribute(tag, "excluded", "true" if new.excluded else None))
        if (new.text, new.entities) != (old.text, old.entities):
            inside = file.raw[tag.end() : closing.start()]
            start, end = closing.start() - len(inside.lstrip()), tag.end() + len(inside.rstrip())
            nested = nested_spans(new.entities or (), spans[index] if new.text == old.text else (), is_a)
            comments = "".join(found[0] for found in _MARKUP.finditer(inside) if found[0].startswith("<!--"))
            splices.append((start, end, sample_content(new.text, nested, closing["prefix"]) + comments))
    return spliced(file.raw, splices)


def append_samples(file: TextFile, cases: Sequence[Case]) -> str:
    """After the last one, and indented as it is. A new intent is declared, as Mix needs."""
    tags, is_a = _sample_tags(file), read_trsx(file).lexicon.is_a
    closing = [found for found in _CLOSING.finditer(file.raw) if found["prefix"] is not None][-1]
    before = file.raw[: tags[-1].start()]
    gap = file.newline + before.rpartition("\n")[2] if before.rstrip(" \t").endswith("\n") else ""
    added = "".join(gap + _sample(case, is_a, closing["prefix"]) for case in cases)
    declared = _appended(file, _tags(file, "intents"), _new_intents(file, cases, closing["prefix"]))
    return spliced(file.raw, [(closing.end(), closing.end(), added), *declared])


def append_entries(file: TextFile, entries: Sequence[Entry]) -> str:
    splices = []
    for name in dict.fromkeys(entry.dictionary for entry in entries):
        own = [tag for tag in _tags(file, "dictionary") if _value(tag, "conceptref") == name]
        prefix = _name(own[0]).removesuffix("dictionary") if own else ""
        lines = [
            f'<{prefix}entry literal="{escape(literal)}" value="{escape(value)}"/>'
            for dictionary, literal, value in entries
            if dictionary == name
        ]
        splices += _appended(file, own, lines)
    return spliced(file.raw, splices)


def _new_intents(file: TextFile, cases: Sequence[Case], prefix: str) -> list[str]:
    known = {DEFAULT_REJECT_INTENT, *(_value(tag, "name") for tag in _tags(file, "intent"))}
    links: dict[str, set[str]] = {}
    for case in cases:
        if case.intent and case.intent not in known:
            roots = {entity_root(entity.name) for entity in case.entities or ()}
            links.setdefault(case.intent, set()).update(roots - OPERATORS)
    elements = []
    for name, entities in links.items():
        inside = "".join(f'<{prefix}link conceptref="{escape(each)}"/>' for each in sorted(entities))
        end = f"><{prefix}links>{inside}</{prefix}links></{prefix}intent>" if inside else "/>"
        elements.append(f'<{prefix}intent name="{escape(name)}"{end}')
    return elements


def _appended(file: TextFile, parents: Sequence[re.Match[str]], elements: Sequence[str]) -> list[Splice]:
    """Elements at the end of the last parent that has any, indented as its first child is."""
    parent = next((tag for tag in reversed(parents) if not tag[0].endswith("/>")), None)
    if not (parent and elements):
        return []
    ends = re.compile(rf"<!--.*?-->|(</{re.escape(_name(parent))}\s*>)", re.DOTALL)
    inside = file.raw[parent.end() : next(f for f in ends.finditer(file.raw, parent.end()) if f[1]).start()]
    space, end = inside[: len(inside) - len(inside.lstrip())], parent.end() + len(inside.rstrip())
    gap = file.newline + space.rpartition("\n")[2] if "\n" in space else ""
    return [(end, end, "".join(gap + element for element in elements))]


def _tags(file: TextFile, name: str) -> list[re.Match[str]]:
    opening = (found for found in _MARKUP.finditer(file.raw) if found["attributes"] is not None)
    return [tag for tag in opening if _name(tag).rpartition(":")[2] == name]


def _name(tag: re.Match[str]) -> str:
    return tag.string[tag.start() + 1 : tag.start("attributes")]


def _value(tag: re.Match[str], name: str) -> str | None:
    found = _ATTRIBUTE.finditer(tag["attributes"])
    return next((unescape(each["value"]) for each in found if each["name"] == name), None)


def format_samples(cases: Iterable[Case], language: str) -> str:
    """A project of samples alone, to import into one that has their intents and entities."""
    samples = "".join(f"    {_sample(case, {}, '')}\n" for case in cases)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<project xmlns:nuance="{NAMESPACE}" xml:lang="{escape(language)}" nuance:version="2.5">\n'
        f"  <samples>\n{samples}  </samples>\n</project>\n"
    )


def _sample(case: Case, is_a: Mapping[str, str], prefix: str) -> str:
    content = sample_content(case.text, nested_spans(case.entities or (), (), is_a), prefix)
    intent = f' intentref="{escape(case.intent)}"' if case.intent else ""
    return f'<{prefix}sample{intent} count="1">{content}</{prefix}sample>'


def _sample_tags(file: TextFile) -> list[re.Match[str]]:
    """The opening tag of each case."""
    tags = [found for found in _MARKUP.finditer(file.raw) if found["attributes"] is not None]
    return [tags[number] for number in case_elements(file)]


def _with_its_line(text: str, start: int, end: int) -> tuple[int, int]:
    """Wider by the indentation and the line end, where nothing else is on the line."""
    line_start, after = text.rfind("\n", 0, start) + 1, _REST_OF_LINE.match(text, end)
    return (line_start, after.end()) if after and not text[line_start:start].strip() else (start, end)


def sample_content(text: str, spans: Sequence[Span], prefix: str = "") -> str:
    """The XML between a sample's tags."""
    return _content(text, 0, len(text), spans, prefix)


def _content(text: str, start: int, end: int, spans: Sequence[Span], prefix: str) -> str:
    written = ""
    for span in spans:
        inside = _content(text, span.start, span.end, span.children, prefix)
        written += escape(text[start : span.start], quote=False)
        written += f'<{prefix}annotation conceptref="{escape(span.concept)}">{inside}</{prefix}annotation>'
        start = span.end
    return written + escape(text[start:end], quote=False)


def _attribute(tag: re.Match[str], name: str, value: str | None) -> Splice:
    """`None` takes it away."""
    for found in _ATTRIBUTE.finditer(tag.string, *tag.span("attributes")):
        if found["name"] == name:
            return (*found.span("value"), escape(value)) if value else (found.start() - 1, found.end(), "")
    end = tag.start("attributes") + len(tag["attributes"].rstrip())
    return end, end, f' {name}="{escape(value)}"' if value else ""


def split_project(dataset: Dataset, train: Sequence[int], test: Sequence[int]) -> Halves:
    file = text_in(dataset.path)
    assert file
    marked = with_excluded(file, (position for position in test if not dataset.cases[position].excluded))
    return Halves({f"{dataset.path.stem.removesuffix('.trsx')}_split.trsx": file.encode(marked)})
