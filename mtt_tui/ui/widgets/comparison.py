"""Expected beside got: the intent, then each entity, structures field by field."""

from collections.abc import Iterator

from rich.table import Table
from rich.text import Text

from mtt_tui.model.answers import Entity
from mtt_tui.model.cases import Annotation, Case, Json
from mtt_tui.model.verdicts import EntityVerdict, Kind, Verdict
from mtt_tui.reports.side_by_side import shown_value, sign_of
from mtt_tui.reports.styled import BAD, GOOD, QUIET, plain
from mtt_tui.scoring.explain import reading_note
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.values import field_diffs, found_value
from mtt_tui.ui.widgets.marked_text import kind_colour

Row = tuple[Text, Text, Text, Text]
_ABSENT = "—"


def comparison(case: Case, verdict: Verdict, rules: Rules, *, brief: bool) -> Table:
    """`brief` puts a matching structure on one line, so that the mistakes stay in view."""
    table = Table(box=None, padding=(0, 2, 0, 0), pad_edge=False, header_style=QUIET)
    for heading in ("", "expected", "got", ""):
        table.add_column(heading, overflow="fold")
    table.add_row(*_intent_row(case, verdict))
    for entity in sorted(verdict.entities, key=lambda entity: not entity.kind.is_error):
        for row in _entity_rows(entity, rules, brief):
            table.add_row(*row)
    return table


def _intent_row(case: Case, verdict: Verdict) -> Row:
    mark, colour = {True: ("✓", GOOD), False: ("✗", BAD), None: ("·", QUIET)}[verdict.intent_right]
    got = plain(verdict.intent or _ABSENT, f"bold {BAD}" if colour == BAD else "")
    if verdict.confidence is not None and not verdict.rejection:
        got.append(f" {verdict.confidence:.2f}", QUIET)
    if why := reading_note(verdict):
        got.append_text(plain(f" ({why})", QUIET))
    note = {True: "", False: "wrong intent", None: "unscored"}[verdict.intent_right]
    return Text.assemble((mark, colour), " intent"), plain(case.intent or _ABSENT), got, Text(note, colour)


def _entity_rows(entity: EntityVerdict, rules: Rules, brief: bool) -> Iterator[Row]:
    colour = kind_colour(entity.kind)
    name = Text.assemble((sign_of(entity.kind), colour), " ", plain(entity.name))
    kind = Text("" if entity.kind is Kind.MATCH else entity.kind.replace("_", " "), colour)
    expected, got = entity.expected, entity.got
    got_text = found_entity(got) if got else Text(_ABSENT, QUIET)
    if entity.kind is Kind.WRONG_ENTITY:
        got_text = Text.assemble(got_text, plain(f" as {entity.got_name}", f"bold {BAD}"))
    fields = _fields(entity, rules) if entity.kind.is_error or not brief else []
    yield (
        name,
        _expected(expected, spelt_out=bool(fields)) if expected else Text(_ABSENT, QUIET),
        got_text,
        kind,
    )
    yield from fields


def _fields(entity: EntityVerdict, rules: Rules) -> list[Row]:
    expected, got = entity.expected, entity.got
    wanted = _leaves(expected.stated_value) if expected else {}
    found = _leaves(found_value(got)) if got else {}
    if expected and got and wanted:
        diffs = [(d.path, d.expected, d.got, d.equal) for d in field_diffs(expected, got, rules)]
    else:
        diffs = [(path, wanted.get(path), found.get(path), True) for path in wanted | found]
    names = _short_names([path for path, *_ in diffs])
    return [
        (
            Text.assemble("   " if equal else ("  ✗", BAD), " ", plain(name, QUIET if equal else BAD)),
            _shown(left, ""),
            _shown(right, "" if equal else f"bold {BAD}"),
            Text(),
        )
        for name, (_, left, right, equal) in zip(names, diffs, strict=True)
    ]


def _expected(annotation: Annotation, *, spelt_out: bool) -> Text:
    value = annotation.stated_value
    words = annotation.literal if annotation.literal is not None else annotation.formatted_literal
    if value == "" and words is None:
        return Text("any value", f"italic {QUIET}")
    return _words_and_value(words, None if spelt_out else value)


def found_entity(entity: Entity, *, whole: bool = False) -> Text:
    """Its words and its value. A structure is left to the rows below, unless `whole`."""
    left_out = isinstance(entity.value, dict) and not whole
    return _words_and_value(entity.literal or None, None if left_out else entity.value)


def _words_and_value(words: str | None, value: Json) -> Text:
    parts = [plain(f"“{words}”")] if words is not None else []
    if value not in (None, ""):
        parts = [_shown(value, "")] if value == words else [*parts, _shown(value, "")]
    return Text.assemble((" → ", QUIET)).join(parts)


def _shown(value: Json, style: str) -> Text:
    return plain(shown_value(value), style or (QUIET if value is None else ""))


def _leaves(value: Json, prefix: str = "") -> dict[str, Json]:
    if not isinstance(value, dict):
        return {prefix: value} if prefix else {}
    return {
        path: leaf
        for name, item in value.items()
        for path, leaf in _leaves(item, f"{prefix}.{name}" if prefix else name).items()
    }


def _short_names(paths: list[str]) -> list[str]:
    """The fewest trailing parts that still tell the paths apart: `DAY` for `nuance_CALENDAR.….nuance_DAY`."""
    parts = [path.replace("nuance_", "").split(".") for path in paths]
    for length in range(1, max(map(len, parts), default=0) + 1):
        names = [".".join(path[-length:]) for path in parts]
        if len(set(names)) == len(names):
            return names
    return paths
