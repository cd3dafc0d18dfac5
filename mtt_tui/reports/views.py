"""Every view of a run, once: the app's tabs, `mtt report --by`, the page and the API all draw these."""

from collections.abc import Callable, Iterator
from dataclasses import fields
from itertools import islice
from typing import Any

from mtt_tui.diagnosis import breakdown
from mtt_tui.diagnosis.breakdown import confidence_bins, coverage
from mtt_tui.diagnosis.root_causes.finding import stored
from mtt_tui.diagnosis.root_causes.robustness import CHANGES, broken_by, robustness_json
from mtt_tui.diagnosis.speech import on_perfect_text, word_errors_by_frequency
from mtt_tui.reports.headline import changed_cases
from mtt_tui.reports.overview import symptom_json
from mtt_tui.reports.root_causes import root_cause_table
from mtt_tui.reports.tables import Source, Values, ViewRow, ViewSpec
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.tally import rate
from mtt_tui.text.display import counted, percent

MOST_EXAMPLES = 3
_Scoring = Callable[[ScoredRun], list[breakdown.Scores]]


def _values(record: Any) -> Values:
    names = (each.name for each in fields(record) if each.name not in ("positions", "wrong_at"))
    return {name: getattr(record, name) for name in names}


def _causes(source: Source) -> Iterator[ViewRow]:
    for cause in sorted(source.symptoms(), key=lambda cause: source.run.known.keys() >= set(cause.positions)):
        known = sum(position in source.run.known for position in cause.positions)
        values, notes = symptom_json(source.run, cause), (*cause.details, cause.advice)
        in_tab = {"sentence": f"{cause.sentence}  ({known:,} known)"} if known else {}
        yield ViewRow(cause.sentence, values, cause.positions, notes, in_tab)


def _root_causes(source: Source) -> Iterator[ViewRow]:
    table = root_cause_table(source.run)
    for row in table.rows if table else ():
        values = {"count": len(row.positions), "sentence": row.sentence, "evidence": row.evidence}
        values |= {"kind": row.cause and row.cause.kind.key, "remedy": row.remedy or None}
        yield ViewRow(row.sentence, values, row.positions, (*row.details, row.remedy) if row.cause else ())


def _sample_line(run: ScoredRun) -> str:
    return " ".join(table.caveats) if (table := root_cause_table(run)) else ""


def _robustness(source: Source) -> Iterator[ViewRow]:
    figures = robustness_json(stored(source.run, "robustness"))
    for name, change in CHANGES.items():
        if figures[name]["count"]:
            broken, title = broken_by(source.run, name), change.title[0].upper() + change.title[1:]
            values = {"change": name, "title": title, **figures[name]}
            examples = [": ".join(each) for each in islice(broken.values(), MOST_EXAMPLES)]
            yield ViewRow(f"What broke with {change.title}", values, tuple(broken), examples)


def _changed_line(run: ScoredRun) -> str:
    return changed_cases(robustness_json(data)) if (data := stored(run, "robustness")) else ""


def _suspects(source: Source) -> Iterator[ViewRow]:
    for position, suspicions in sorted(
        source.suspects().items(), key=lambda item: item[0] in source.run.known
    ):
        case = source.run.cases[position]
        for each in suspicions:
            values = {"file": source.run.file_of(position), "line": case.line, "transcription": case.text}
            values |= {
                "kind": each.kind.value,
                "reason": each.reason,
                "label": each.label,
                "proposed": each.proposed,
            }
            title = f"{'' if case.source else 'line '}{case.short_place}: {each.reason}"
            yield ViewRow(
                title,
                values,
                (position,),
                (),
                {"proposed": "(known)"} if position in source.run.known else {},
            )


def _speakers(source: Source) -> Iterator[ViewRow]:
    for row in sorted(breakdown.by_speaker(source.run), key=lambda row: -row.failed):
        yield ViewRow(row.name, _values(row), row.positions)


def _slices(source: Source) -> Iterator[ViewRow]:
    for column in breakdown.slice_columns(source.run):
        for row in sorted(breakdown.by_column(source.run, column), key=lambda row: -row.failed):
            yield ViewRow(f"{column}: {row.name}", {"column": column, **_values(row)}, row.positions)


def _labels(title: str, noun: str, applies: Callable[[ScoredRun], bool], scores: _Scoring) -> ViewSpec:
    def entries(source: Source) -> Iterator[ViewRow]:
        for row in sorted(scores(source.run), key=lambda row: (-len(row.wrong_at), -row.failed)):
            own_first = tuple(dict.fromkeys(row.wrong_at + row.positions))
            yield ViewRow(row.name, _values(row) | {"wrong": len(row.wrong_at)}, own_first)

    columns = "name, support, precision, recall, f1=F1, cases, wrong, failed"
    in_tab = f"name={noun}, support, predicted=found, wrong, precision, recall, f1=F1"
    return ViewSpec(title, applies, columns, entries, f"No {noun} was scored.", in_tab=in_tab)


def _confusions(source: Source) -> Iterator[ViewRow]:
    for kind, confusions in (
        ("action", breakdown.action_confusions),
        ("intent", breakdown.confusions),
        ("entity", breakdown.entity_confusions),
    ):
        for cell in confusions(source.run):
            yield ViewRow(
                f"{cell.expected} taken for {cell.got}", {"kind": kind, **_values(cell)}, cell.positions
            )


def _reached(run: ScoredRun) -> dict[str, dict[str, tuple[int, ...]]]:
    return {"intent": found.intents, "action": found.actions} if (found := coverage(run)) else {}


def _coverage(source: Source) -> list[ViewRow]:
    untested = {"stories": "! none"}
    entries = (
        ViewRow(
            name,
            {"kind": kind, "name": name, "stories": len(stories)},
            stories,
            (),
            {} if stories else untested,
        )
        for kind, names in _reached(source.run).items()
        for name, stories in names.items()
    )
    return sorted(entries, key=lambda entry: len(entry.positions))


def _untested_line(run: ScoredRun) -> str:
    missed = [
        f"{sum(not stories for stories in names.values()):,} of {counted(len(names), kind)}"
        for kind, names in _reached(run).items()
    ]
    return f"No test reaches {' and '.join(missed)}." if missed else ""


def _confidence(source: Source) -> Iterator[ViewRow]:
    bins = confidence_bins(source.run)
    right, wrong = sum(len(band.right) for band in bins), sum(len(band.wrong) for band in bins)
    rejected_right = rejected_wrong = 0
    for band in bins if right or wrong else ():
        accepted = right - rejected_right, wrong - rejected_wrong
        share, precision = rate(sum(accepted), right + wrong), rate(accepted[0], sum(accepted))
        values = {"band": f"{band.low:.1f}-{band.high:.1f}", "threshold": band.low, "high": band.high}
        values |= {"right": len(band.right), "wrong": len(band.wrong)}
        values |= {"coverage": share, "precision": precision}
        notes = (
            f"A threshold of {band.low:.1f} would",
            f"  accept {accepted[0]:,} right and {accepted[1]:,} wrong:"
            f" {percent(share)} of all, {percent(precision)} right",
            f"  reject {rejected_right:,} right and {rejected_wrong:,} wrong",
        )
        rejected_right, rejected_wrong = rejected_right + len(band.right), rejected_wrong + len(band.wrong)
        name = f"{band.low:.1f} to {band.high:.1f}"
        yield ViewRow(f"confidence {name}", values, sorted(band.right + band.wrong), notes, {"band": name})


def _words(source: Source) -> Iterator[ViewRow]:
    for error in word_errors_by_frequency(source.run):
        slip = " → ".join(f"“{words}”" if words else "nothing" for words in (error.said, error.heard))
        yield ViewRow(slip, _values(error), error.positions)


def _perfect_text_line(run: ScoredRun) -> str:
    if not (rates := on_perfect_text(run)):
        return ""
    return (
        f"pass {percent(rates['end_to_end_pass_rate'])} as heard,"
        f" {percent(rates['pass_rate'])} on perfect text"
        f" · intent {percent(rates['end_to_end_intent_accuracy'])}, {percent(rates['intent_accuracy'])}"
    )


def _scores_nlu(run: ScoredRun) -> bool:
    return run.rules.mode.uses_nlu or (run.rules.mode.uses_bot and run.record.spec.e2e)


VIEWS = {
    "root": ViewSpec(
        "Root causes",
        lambda run: run.rules.mode.uses_nlu,
        "count=cases, sentence=root cause, evidence",
        _root_causes,
        "There is no root cause to show. `mtt explain` looks for them.",
        _sample_line,
    ),
    "cause": ViewSpec(
        "Causes",
        lambda run: True,
        "count=cases, fixes=would pass, sentence=cause",
        _causes,
        "No case failed.",
        in_tab="fixes=would pass, count=cases, sentence=cause",
    ),
    "suspect": ViewSpec(
        "Suspects",
        lambda run: not run.rules.mode.uses_bot,
        "file, line, transcription, reason",
        _suspects,
        "No row of the truth looks wrong.",
        in_tab="transcription=row that may be wrong, label=its label, proposed",
    ),
    "action": _labels("Actions", "action", lambda run: run.rules.mode.uses_bot, breakdown.by_action),
    "intent": _labels("Intents", "intent", _scores_nlu, breakdown.by_intent),
    "entity": _labels("Entities", "entity", _scores_nlu, breakdown.by_entity),
    "confusion": ViewSpec(
        "Confusions",
        lambda run: run.rules.mode.uses_nlu or run.rules.mode.uses_bot,
        "kind, expected, got, count, share",
        _confusions,
        "Nothing was taken for anything else.",
        in_tab="expected, got=taken for, kind, count, share",
    ),
    "coverage": ViewSpec(
        "Coverage",
        lambda run: run.rules.mode.uses_bot,
        "kind, name, stories",
        _coverage,
        "The bot's domain is not known.",
        _untested_line,
        in_tab="name, kind, stories",
    ),
    "confidence": ViewSpec(
        "Confidence",
        lambda run: run.rules.mode.uses_nlu,
        "band=confidence, right, wrong, coverage=accepted from here up, precision=right of those",
        _confidence,
        "No scored intent has a confidence.",
        in_tab="band=confidence, right, wrong",
    ),
    "robustness": ViewSpec(
        "Robustness",
        lambda run: run.rules.mode.uses_nlu and (run.record.options.perturb or stored(run, "robustness")),
        "title=change, count=cases, broke, survived",
        _robustness,
        "No case that passed has been changed. --perturb does that.",
        _changed_line,
    ),
    "speaker": ViewSpec(
        "Speakers",
        lambda run: len({case.speaker for case in run.cases}) > 1,
        "name, cases, failed, pass_rate=pass, intent_accuracy=intent, f1=entity F1, word_error_rate=WER",
        _speakers,
        "The truth file names no speaker.",
        in_tab="name=speaker, cases, pass_rate=pass, word_error_rate=WER, intent_accuracy=intent,"
        " precision=ent. P, recall=ent. R, f1=ent. F1, support",
    ),
    "slice": ViewSpec(
        "Slices",
        breakdown.slice_columns,
        "column, name=value, cases, failed, pass_rate=pass, intent_accuracy=intent, f1=entity F1,"
        " word_error_rate=WER",
        _slices,
        "The truth file has no other column whose values repeat.",
        in_tab="column, name=value, cases, pass_rate=pass, word_error_rate=WER, intent_accuracy=intent,"
        " f1=ent. F1",
    ),
    "words": ViewSpec(
        "Speech",
        lambda run: run.rules.mode.uses_asr,
        "said, heard, count, mattered",
        _words,
        "No word was misheard.",
        _perfect_text_line,
        in_tab="said, heard, count=times, mattered=broke NLU",
    ),
}
