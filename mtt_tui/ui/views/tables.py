"""What each tab after Cases shows."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rich.text import Text

from mtt_tui.reports.styled import ACCENT, BAD, GOOD, QUIET, WARN, plain
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted, percent
from mtt_tui.triage import breakdown
from mtt_tui.triage.causes import find_causes
from mtt_tui.triage.confidence import at_threshold, confidence_bins
from mtt_tui.triage.coverage import coverage
from mtt_tui.triage.speech import on_perfect_text, word_errors_by_frequency
from mtt_tui.ui.desk import Desk
from mtt_tui.ui.views.groups import Column, Group, Table

Tabulate = Callable[[Desk], Table]
Value = int | float | str | None


def tabs_for(run: ScoredRun) -> dict[str, Tabulate]:
    """The tabs that have something to say about this run."""
    mode = run.record.spec.mode
    stories = mode.uses_bot
    nlu = mode.uses_nlu or (stories and run.record.spec.e2e)
    speakers = len({case.speaker for case in run.cases}) > 1
    tabs = [
        ("Causes", causes, True),
        ("Suspects", suspects, mode.uses_nlu),
        ("Actions", actions, stories),
        ("Intents", intents, nlu),
        ("Entities", entities, nlu),
        ("Confusions", confusions, nlu or stories),
        ("Coverage", untested, stories),
        ("Confidence", confidence, mode.uses_nlu),
        ("Speakers", by_speaker, speakers),
        ("Speech", speech, mode.uses_asr),
    ]
    return {name: tabulate for name, tabulate, applies in tabs if applies}


def causes(desk: Desk) -> Table:
    groups = []
    for cause in find_causes(desk.run):
        known = sum(position in desk.run.known for position in cause.positions)
        sentence = Text.assemble(plain(cause.sentence), (f"  {known:,} known" if known else "", QUIET))
        cells = [
            plain(f"{cause.fixes:,}", f"bold {ACCENT}"),
            plain(f"{len(cause.positions):,}"),
            Text(),
            sentence,
        ]
        notes = [plain(cause.sentence, "bold"), *map(plain, cause.details), plain(cause.advice, ACCENT)]
        groups.append(Group(cause.sentence, cells, cause.positions, notes))
    columns = [
        Column("fixes", 6),
        Column("cases", 6),
        Column("", 1),
        Column("cause (fixes: cases that would pass without it)"),
    ]
    return Table(columns, groups, "Nothing has failed.")


def suspects(desk: Desk) -> Table:
    cases = desk.run.cases
    groups = [
        Group(
            f"line {cases[position].line}: {found[0].reason}",
            [plain(cases[position].line, QUIET), Text(), plain(found[0].reason)],
            (position,),
            [plain(f"? {suspicion.reason}", WARN) for suspicion in found],
        )
        for position, found in sorted(desk.update_suspects().items())
    ]
    columns = [Column("line", 6), Column("", 1), Column("why the truth file may be wrong")]
    return Table(columns, groups, "No row of the truth file looks wrong.")


def intents(desk: Desk) -> Table:
    return _scores("intent", breakdown.by_intent(desk.run))


def entities(desk: Desk) -> Table:
    return _scores("entity", breakdown.by_entity(desk.run))


def actions(desk: Desk) -> Table:
    return _scores("action", breakdown.by_action(desk.run))


def untested(desk: Desk) -> Table:
    found = coverage(desk.run)
    kinds = {"intent": found.intents, "action": found.actions} if found else {}
    rows = [(kind, name, positions) for kind, names in kinds.items() for name, positions in names.items()]
    groups = [
        _group(name, positions, [name, kind, len(positions) or "! none"])
        for kind, name, positions in sorted(rows, key=lambda row: len(row[2]))
    ]
    missed = (
        f"{sum(not p for p in names.values()):,} of {counted(len(names), kind)}"
        for kind, names in kinds.items()
    )
    headline = f"No test reaches {' and '.join(missed)}." if found else ""
    columns = [Column("name"), Column("", 7), Column("stories", 8, True)]
    return Table(
        columns,
        [replace(group, sort_keys=()) for group in groups],
        "The bot's domain is not known.",
        headline,
    )


def by_speaker(desk: Desk) -> Table:
    mode = desk.run.record.spec.mode
    shown = {"cases": "cases", "pass": "pass_rate"}
    if mode.uses_asr:
        shown["CER" if desk.run.record.spec.scoring.cer else "WER"] = "word_error_rate"
    if mode.uses_nlu:
        shown |= {"intent": "intent_accuracy", "ent. P": "precision", "ent. R": "recall", "ent. F1": "f1"}
        shown["support"] = "support"
    columns = [Column(name, 8, name not in ("cases", "WER", "CER", "support")) for name in shown]
    groups = [
        _group(
            row.name or "(none)",
            row.positions,
            [row.name or "(none)", *(getattr(row, f) for f in shown.values())],
        )
        for row in breakdown.by_speaker(desk.run)
    ]
    return Table([Column("speaker"), *columns], groups)


def confusions(desk: Desk) -> Table:
    both = [("intent", breakdown.confusions(desk.run)), ("entity", breakdown.entity_confusions(desk.run))]
    if desk.run.record.spec.mode.uses_bot:
        both.insert(0, ("action", breakdown.action_confusions(desk.run)))
    groups = [
        _group(
            f"{each.expected} taken for {each.got or 'nothing'}",
            each.positions,
            [each.expected, each.got or "nothing", kind, each.count, each.share],
        )
        for kind, found in both
        for each in found
    ]
    columns = [Column("expected"), Column("taken for"), Column("", 6), Column("count", 7), Column("share", 7)]
    return Table(columns, groups, "Nothing was taken for anything else.")


def confidence(desk: Desk) -> Table:
    bins = confidence_bins(desk.run)
    tallest = max((len(each.right) + len(each.wrong) for each in bins), default=0)
    groups = []
    for each in reversed(bins if tallest else []):
        name = f"{each.low:.1f} to {each.high:.1f}"
        bar = Text.assemble(
            (_bar("✗", len(each.wrong), tallest), BAD), (_bar("█", len(each.right), tallest), GOOD)
        )
        cells = [Text(name), _shown(len(each.right)), _shown(len(each.wrong)), Text(), bar]
        positions = sorted(each.right + each.wrong)
        groups.append(Group(f"confidence {name}", cells, positions, _threshold_notes(desk.run, each.low)))
    columns = [
        Column("confidence", 10),
        Column("right", 7),
        Column("wrong", 7),
        Column("", 1),
        Column("intents"),
    ]
    return Table(columns, groups, "The engine gave no confidences.")


def speech(desk: Desk) -> Table:
    with_nlu = desk.run.record.spec.mode.uses_nlu
    groups = [
        _group(
            f"“{error.said}” heard as “{error.heard}”",
            error.positions,
            [
                error.said or "(nothing)",
                error.heard or "(nothing)",
                error.count,
                *([error.mattered] * with_nlu),
            ],
        )
        for error in word_errors_by_frequency(desk.run)
    ]
    columns = [Column("said"), Column("heard"), Column("times", 7), *([Column("broke NLU", 10)] * with_nlu)]
    return Table(columns, groups, "No word was misheard.", _perfect_text_line(desk.run))


def _perfect_text_line(run: ScoredRun) -> str:
    rates = on_perfect_text(run)
    if not rates:
        return ""
    return (
        f"pass {percent(rates['end_to_end_pass_rate'])} as heard,"
        f" {percent(rates['pass_rate'])} on perfect text"
        f" · intent {percent(rates['end_to_end_intent_accuracy'])}, {percent(rates['intent_accuracy'])}"
    )


def _threshold_notes(run: ScoredRun, threshold: float) -> list[Text]:
    effect = at_threshold(run, threshold)
    accepted = f"{len(effect.accepted_right):,} right and {len(effect.accepted_wrong):,} wrong"
    rejected = f"{len(effect.rejected_right):,} right and {len(effect.rejected_wrong):,} wrong"
    return [
        plain(f"A threshold of {threshold:.1f} would", "bold"),
        plain(f"  accept {accepted}: {percent(effect.coverage)} of all, {percent(effect.precision)} right"),
        plain(f"  reject {rejected}"),
    ]


def _scores(what: str, rows: Sequence[breakdown.Row]) -> Table:
    counts = [Column("support", 8), Column("found", 7), Column("failed", 7)]
    rates = [Column("precision", 10, True), Column("recall", 7, True), Column("F1", 7, True)]
    groups = [
        _group(
            row.name,
            row.positions,
            [row.name, row.support, row.predicted, row.failed, row.precision, row.recall, row.f1],
        )
        for row in sorted(rows, key=lambda row: -row.failed)
    ]
    return Table([Column(what), *counts, *rates], groups, f"No {what} was expected or found.")


def _group(name: str, positions: Sequence[int], values: Sequence[Value]) -> Group:
    return Group(name, [_shown(value) for value in values], positions, sort_keys=values)


def _shown(value: Value) -> Text:
    """Whole numbers are counts, and fractions are rates."""
    if isinstance(value, str):
        return plain(value)
    if isinstance(value, int):
        return plain(f"{value:,}", "" if value else QUIET)
    return plain(percent(value), QUIET if value is None else "")


def _bar(glyph: str, count: int, tallest: int, width: int = 44) -> str:
    """Never empty for a count above nought."""
    return glyph * -(-count * width // tallest)
