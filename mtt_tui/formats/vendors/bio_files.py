"""Three files whose lines give each sentence's words, tags and intent."""

from mtt_tui.formats.packages import Package
from mtt_tui.formats.vendors.bio_tags import FIELD, tagged
from mtt_tui.formats.vendors.collector import Collector
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError
from mtt_tui.text.display import counted

_WORDS, _TAGS, _INTENTS = "seq.in", "seq.out", "label"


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
