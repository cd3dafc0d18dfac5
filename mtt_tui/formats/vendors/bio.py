"""Entities as a tag for each token: in CoNLL's columns, or in three files of words, tags and intents."""

import re
from collections.abc import Sequence
from itertools import groupby

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.files import check_row_length
from mtt_tui.formats.packages import Package
from mtt_tui.formats.vendors.collector import Collector, label, moved
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError
from mtt_tui.text.display import counted

TAG = re.compile(r"O|([BIESLU])-(.+)")
# Not `str.split`: a no-break space may be inside a token.
FIELD = re.compile(r"[^ \t]+")
_WORDS, _TAGS, _INTENTS = "seq.in", "seq.out", "label"
_STATED = re.compile(r"# +([\w.-]+) *[=:] *(.*)")


def tagged(tokens: Sequence[str], tags: Sequence[str]) -> tuple[str, tuple[Annotation, ...]]:
    """The tokens with spaces between, and their entities. An `I-` that continues nothing starts one."""
    spans: list[tuple[str, int, int]] = []
    start, unfinished = 0, None
    for token, tag in zip(tokens, tags, strict=True):
        if not (found := TAG.fullmatch(tag)):
            raise InputError(f"{tag[:40]!r} is not a tag. Write O, B-type or I-type.")
        place, name, end = found[1], found[2], start + len(token)
        if name:
            continues = name == unfinished and place in "IEL"
            spans.append((name, spans.pop()[1] if continues else start, end))
        start, unfinished = end + 1, name if place in ("B", "I") else None
    text = " ".join(tokens)
    return text, tuple(label(name, text, start, end) for name, start, end in spans)


def read_bio(package: Package) -> Dataset:
    data, lines = Collector(package.path), _lines(package)
    if len(lines) == 1:
        message = f"{_WORDS} has no {_TAGS} or {_INTENTS} beside it, so nothing is labelled. Add them."
        raise InputError(message, package.path)
    for name, part in ((_TAGS, "entities"), (_INTENTS, "intents")):
        if name not in lines:
            data.warn(f"there is no file named {name}, so {part} are not scored. Add it to score them.")
    data.file = package.top / _WORDS
    for line, cells in enumerate(zip(*lines.values(), strict=True), 1):
        if any(map(str.strip, cells)):
            with data.row(line):
                data.add(_case(dict(zip(lines, cells, strict=True)), line))
    return data.dataset("bio", package.digest)


def _lines(package: Package) -> dict[str, list[str]]:
    present = ((name, found) for name in (_WORDS, _TAGS, _INTENTS) for found in package.names(name))
    lines = {name: package.file(found).text.rstrip().split("\n") for name, found in present}
    if len(set(map(len, lines.values()))) > 1:
        lengths = ", ".join(f"{name} has {counted(len(own), 'line')}" for name, own in lines.items())
        raise InputError(f"{lengths}, so they cannot be paired. Give each a line a sentence.", package.path)
    return lines


def _case(row: dict[str, str], line: int) -> Case:
    tokens, intent = FIELD.findall(row[_WORDS]), row.get(_INTENTS, "").strip() or None
    if _TAGS not in row:
        return Case(" ".join(tokens), intent, line=line)
    if len(tags := row[_TAGS].split()) != len(tokens):
        # Other kinds of space may part the words too.
        tokens = row[_WORDS].split()
    if len(tags) != len(tokens):
        counts = f"{counted(len(tokens), 'word')} here, but {counted(len(tags), 'tag')} in {_TAGS}"
        raise InputError(f"{counts}. Give each word one tag.")
    text, entities = tagged(tokens, tags)
    return Case(text, intent, entities, line=line)


def read_conll(file: TextFile) -> Dataset:
    data, tokenised = Collector(file.path), list[int]()
    numbered = enumerate(file.text.split("\n"), 1)
    blocks = [
        list(group) for is_filled, group in groupby(numbered, lambda n: bool(n[1].strip())) if is_filled
    ]
    # Where only a few sentences end in a lone word, it is a token that lacks its tag.
    has_intents = 2 * sum(map(_ends_in_a_word, blocks)) > len(blocks)
    for lines in blocks:
        with data.row(lines[0][0]):
            intent = lines.pop()[1].strip() if has_intents and _ends_in_a_word(lines) else None
            _add_sentence(data, lines, intent, tokenised)
    if tokenised:
        data.warn(
            f"the text of {counted(len(tokenised), 'sentence')} is its tokens with spaces between, which "
            "people do not type. To test the real text, put a `# text = ...` line above the tokens.",
            tokenised[0],
        )
    return data.dataset("conll", file.digest)


def _ends_in_a_word(lines: list[tuple[int, str]]) -> bool:
    """In MixSNIPS and MixATIS, that is the sentence's intent."""
    return len(lines) > 1 and len(lines[-1][1].split()) == 1


def _add_sentence(
    data: Collector, lines: list[tuple[int, str]], intent: str | None, tokenised: list[int]
) -> None:
    stated, rows = _parts(lines)
    if not rows:
        return
    is_numbered = all(
        len(row) > 2 and row[0] == str(at) for at, row in enumerate(rows, int(rows[0][0] != "0"))
    )
    tokens = [row[is_numbered] for row in rows]
    check_row_length([" ".join(tokens)], "Put an empty line after each sentence.")
    text, entities = tagged(tokens, [row[-1] for row in rows])
    placed, line = moved(entities, text, stated["text"]) if "text" in stated else None, lines[0][0]
    if placed is None:
        tokenised.append(line)
    else:
        text, entities = stated["text"], placed
    data.add(Case(text, stated.get("intent") or intent, entities, line=line))


def _parts(lines: list[tuple[int, str]]) -> tuple[dict[str, str], list[list[str]]]:
    """What the comments state, and each token's cells. `#` starts many a token, too."""
    stated, rows = {}, list[list[str]]()
    for number, line in lines:
        cells = [cell.strip() for cell in line.strip("\t ").split("\t")] if "\t" in line.strip() else []
        cells = cells or FIELD.findall(line)
        if not rows and (found := _STATED.match(line)):
            stated[found[1].lower()] = found[2].strip()
        elif cells[0] == "-DOCSTART-":
            continue
        elif len(cells) > 1 and TAG.fullmatch(cells[-1]):
            rows.append(cells)
        elif not line.startswith("#") or rows:
            raise InputError(
                "this line is not a token and its tag. End it with O, B-type or I-type.", line=number
            )
    return stated, rows
