"""Marking samples of a TRSX as excluded, and changing no other byte of it."""

import re
from collections.abc import Iterable, Sequence

from mtt_tui.formats.archives import text_in
from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.mix.trsx import case_elements
from mtt_tui.model.dataset import Dataset, Halves

# lxml would write the file anew and tells no offsets. It has checked the syntax, so a scan is enough.
_MARKUP = re.compile(
    r"""<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|<[^\s!?/>]++(?P<attributes>(?:[^>"']++|"[^"]*+"|'[^']*+')*+)>""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""(?P<name>[^\s=]+)\s*=\s*(["'])(?P<value>.*?)\2""", re.DOTALL)


def with_excluded(file: TextFile, positions: Iterable[int]) -> str:
    """The file's raw text with `excluded="true"` on the cases at these positions."""
    tags = [found for found in _MARKUP.finditer(file.raw) if found["attributes"] is not None]
    elements = case_elements(file)
    pieces, done = [], 0
    for position in sorted(positions):
        tag = tags[elements[position]]
        pieces += [file.raw[done : tag.start("attributes")], _excluded(tag["attributes"])]
        done = tag.end("attributes")
    return "".join(pieces) + file.raw[done:]


def _excluded(attributes: str) -> str:
    for found in _ATTRIBUTE.finditer(attributes):
        if found["name"] == "excluded":
            return f"{attributes[: found.start('value')]}true{attributes[found.end('value') :]}"
    written = attributes.rstrip()
    return f'{written} excluded="true"{attributes[len(written) :]}'


def split_project(dataset: Dataset, train: Sequence[int], test: Sequence[int]) -> Halves:
    file = text_in(dataset.path)
    assert file
    marked = with_excluded(file, (position for position in test if not dataset.cases[position].excluded))
    return Halves({f"{dataset.path.stem.removesuffix('.trsx')}_split.trsx": file.encode(marked)})
