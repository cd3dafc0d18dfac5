"""CoNLL columns: a token a line with its tag last, and an empty line between sentences."""

import re
from itertools import groupby

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.files import check_row_length
from mtt_tui.formats.vendors.bio_tags import FIELD, TAG, tagged
from mtt_tui.formats.vendors.collector import Collector
from mtt_tui.formats.vendors.offsets import moved
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError
from mtt_tui.text.display import counted

_STATED = re.compile(r"# +([\w.-]+) *[=:] *(.*)")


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
