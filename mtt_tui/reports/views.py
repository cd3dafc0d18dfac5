"""Every view of a run, once: the app's tabs, `mtt report --by`, the page and the API all draw these."""

from collections.abc import Callable, Iterator
from dataclasses import fields
from itertools import islice
from typing import Any

from mtt_tui.diagnosis import breakdown
from mtt_tui.diagnosis.breakdown import coverage
from mtt_tui.diagnosis.root_causes.finding import stored
from mtt_tui.diagnosis.root_causes.robustness import CHANGES, broken_by, robustness_json
from mtt_tui.diagnosis.speech import on_perfect_text, word_errors_by_frequency
from mtt_tui.diagnosis.thresholds import Curve
from mtt_tui.model.modes import Mode
from mtt_tui.reports.confidence import bands, curve_words
from mtt_tui.reports.headline import changed_cases
from mtt_tui.reports.overview import cause_json
from mtt_tui.reports.tables import Source, Values, ViewRow, ViewSpec
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted, percent

MOST_EXAMPLES = 3
_Scoring = Callable[[ScoredRun], list[breakdown.Scores]]


def _values(record: Any) -> Values:
    names = (each.name for each in fields(record) if each.name not in ("positions", "wrong_at"))
    return {name: getattr(record, name) for name in names}


def _causes(source: Source) -> Iterator[ViewRow]:
    for cause in source.diagnosis().causes:
        values, notes = cause_json(source.run, cause), (*cause.details, cause.advice)
        yield ViewRow(cause.sentence, values, cause.positions, notes)


def _root_causes(source: Source) -> Iterator[ViewRow]:
    explanation = source.diagnosis().explanation
    for root in explanation.root_causes:
        values = {"count": len(root.findings), "sentence": root.sentence, "evidence": root.evidence}
        values |= {"kind": root.kind.key, "remedy": root.remedy}
        yield ViewRow(root.sentence, values, root.positions, (*root.details, root.remedy))
    for title, cases in (("Not explained", explanation.unexplained), ("Not probed", explanation.not_probed)):
        if cases:
            values = {"count": len(cases), "sentence": title, "evidence": "", "kind": None, "remedy": None}
            yield ViewRow(title, values, cases)


def _cause_caveats(source: Source) -> str:
    return " ".join(source.diagnosis().explanation.caveats)


def _robustness(source: Source) -> Iterator[ViewRow]:
    figures = robustness_json(stored(source.run, "robustness"))
    for name, change in CHANGES.items():
        if figures[name]["count"]:
            broken, title = broken_by(source.run, name), change.title[0].upper() + change.title[1:]
            values = {"change": name, "title": title, **figures[name]}
            examples = [": ".join(each) for each in islice(broken.values(), MOST_EXAMPLES)]
            yield ViewRow(f"What broke with {change.title}", values, tuple(broken), examples)


def _changed_line(source: Source) -> str:
    return changed_cases(robustness_json(data)) if (data := stored(source.run, "robustness")) else ""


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
    in_tab = f"name={noun}, support, predicted=got, wrong, precision, recall, f1=F1"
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


def _untested_line(source: Source) -> str:
    missed = [
        f"{sum(not stories for stories in names.values()):,} of {counted(len(names), kind)}"
        for kind, names in _reached(source.run).items()
    ]
    return f"No test reaches {' and '.join(missed)}." if missed else ""


def _curve_line(source: Source) -> str:
    return f"Rates are for a threshold at the band's low end. {curve_words(source.run, Curve.of(source.run))}"


def _words(source: Source) -> Iterator[ViewRow]:
    for error in word_errors_by_frequency(source.run):
        slip = " → ".join(f"“{words}”" if words else "nothing" for words in (error.said, error.heard))
        yield ViewRow(slip, _values(error), error.positions)


def _perfect_text_line(source: Source) -> str:
    if not (rates := on_perfect_text(source.run)):
        return ""
    return (
        f"pass {percent(rates['end_to_end_pass_rate'])} as heard,"
        f" {percent(rates['pass_rate'])} on perfect text"
        f" · intent {percent(rates['end_to_end_intent_accuracy'])}, {percent(rates['intent_accuracy'])}"
    )


def _has_stories(run: ScoredRun) -> bool:
    return run.rules.mode is Mode.STORIES


def _scores_nlu(run: ScoredRun) -> bool:
    return run.rules.mode.uses_nlu or (run.rules.mode.uses_bot and run.record.spec.e2e)


VIEWS = {
    "root": ViewSpec(
        "Root causes",
        _scores_nlu,
        "count=cases, sentence=root cause, evidence",
        _root_causes,
        "No case has a wrong answer.",
        _cause_caveats,
    ),
    "cause": ViewSpec(
        "Causes",
        lambda run: True,
        "count=cases, fixes=would pass, evidence, sentence=cause",
        _causes,
        "No case failed.",
        _cause_caveats,
    ),
    "suspect": ViewSpec(
        "Suspects",
        lambda run: not run.rules.mode.uses_bot,
        "file, line, transcription, reason",
        _suspects,
        "No row of the truth looks wrong.",
        in_tab="transcription=row that may be wrong, label=its label, proposed",
    ),
    "action": _labels("Actions", "action", _has_stories, breakdown.by_action),
    "intent": _labels("Intents", "intent", _scores_nlu, breakdown.by_intent),
    "entity": _labels("Entities", "entity", _scores_nlu, breakdown.by_entity),
    "confusion": ViewSpec(
        "Confusions",
        lambda run: run.rules.mode.uses_nlu or _has_stories(run),
        "kind, expected, got, count, share",
        _confusions,
        "Nothing was taken for anything else.",
        in_tab="expected, got, kind, count, share",
    ),
    "coverage": ViewSpec(
        "Coverage",
        _has_stories,
        "kind, name, stories",
        _coverage,
        "The bot's domain is not known.",
        _untested_line,
        in_tab="name, kind, stories",
    ),
    "confidence": ViewSpec(
        "Confidence",
        lambda run: run.rules.mode.uses_nlu,
        "band=confidence, right, wrong, coverage=accepted, wrongly_accepted=wrongly, accuracy,"
        " in_scope_accuracy=in scope, out_of_scope_recall=out of scope",
        lambda source: bands(Curve.of(source.run)),
        "No scored intent has a confidence.",
        _curve_line,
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
