"""A run's summary in words, the same on the screen, in the terminal and in the reports."""

import shlex
from collections.abc import Iterator, Mapping
from functools import partial

from rich.text import Text

from mtt_tui.diagnosis.root_causes.robustness import CHANGES
from mtt_tui.model.annotations import Json
from mtt_tui.model.cases import CONFIRMED, PROPOSED, UNSEEN
from mtt_tui.model.modes import Mode
from mtt_tui.model.outcomes import Outcome
from mtt_tui.model.summary import WEIGHTY_NOTES, Overview, Summary
from mtt_tui.reports.styled import OUTCOME_SIGNS, QUIET
from mtt_tui.scoring.values import flattened
from mtt_tui.text.display import counted, percent

SCOPE_RATES = {"scope.in_scope_accuracy": "in scope", "scope.out_of_scope_recall": "out of scope"}
_SLIGHT = 0.01
_MOST_FILES = 5
_SHOWN_AT_NOUGHT = (Outcome.PASSED, Outcome.FAILED, Outcome.UNANSWERED)


class Minor(str):
    """A caveat that does not change how the headline rates are to be read."""


def engine_names(summary: Summary) -> str:
    return " · ".join(f"{role} {label}" for role, label in engine_roles(summary))


def engine_roles(summary: Summary) -> list[tuple[str, str]]:
    """Each engine's label, behind `NLU`, `ASR` or, for stories, `Bot`."""
    mode = Mode(summary["mode"])
    return [(mode.engine_title(role), name) for role, name in summary["engines"].items() if name]


def rate_names(summary: Summary) -> dict[str, str]:
    """The names of the headline rates that apply to the run, by their dotted keys."""
    return _main_rate_names(summary) | (SCOPE_RATES if has_scope(summary) else {})


def has_scope(summary: Summary) -> bool:
    """Whether one accuracy would mislead: rejecting everything can score well, and so can rejecting none."""
    scope = summary.get("scope")
    return bool(scope and (scope["out_of_scope"] or scope["wrongly_rejected"]))


def scope_line(summary: Summary, *, always: bool = False) -> Text:
    """Unless `always`, it is empty where nothing is out of scope or rejected."""
    if not (always or has_scope(summary)):
        return Text()
    scope = summary["scope"]
    line = Text.assemble(
        ("in scope ", QUIET),
        (percent(scope["in_scope_accuracy"]), "bold"),
        (f" of {scope['in_scope']:,} right   out of scope ", QUIET),
        (percent(scope["out_of_scope_recall"]), "bold"),
    )
    if scope["out_of_scope"]:
        return line.append(f" of {scope['out_of_scope']:,} rejected", QUIET)
    return line.append(f", {scope['wrongly_rejected']:,} wrongly rejected", QUIET)


def _main_rate_names(summary: Summary) -> dict[str, str]:
    mode, names = Mode(summary["mode"]), {"pass_rate": "pass"}
    if mode is Mode.STORIES:
        names["actions.accuracy"] = "actions"
    if mode.uses_nlu or summary["intent"]["count"]:
        names["intent.accuracy"] = "intent"
        if not summary.get("intents_only"):
            names["entities.f1"] = "entity F1"
    if mode.uses_asr:
        names["word_error_rate"] = "CER" if summary["error_rate_unit"] == "character" else "WER"
    return names


def rates(summary: Summary) -> list[tuple[str, str]]:
    figures = flattened(summary)
    return [(name, percent(figures[key])) for key, name in rate_names(summary).items()]


def shown_intervals(overview: Overview) -> dict[str, dict[str, float] | None]:
    """Training samples say nothing of how NLU would do on another test set."""
    memory_only = (overview["training_overlap"] or {}).get("memory_only")
    return {
        key: None if memory_only and key != "word_error_rate" else ends
        for key, ends in overview["intervals"].items()
    }


def interval_line(overview: Overview) -> str:
    shown = shown_intervals(overview)
    found = ((name, shown[key]) for key, name in rate_names(overview).items())
    return "  ".join(f"{name} {span(ends['low'], ends['high'])}" for name, ends in found if ends)


def span(low: float, high: float) -> str:
    return f"{percent(low).rstrip('%')}-{percent(high)}"


def outcome_counts(summary: Summary) -> dict[Outcome, int]:
    if summary.get("outcomes"):
        return {outcome: summary["outcomes"][outcome] for outcome in Outcome}
    # A summary that was stored under the first rules, counted as they did.
    counts = summary["transactions"]
    passed = round((summary["pass_rate"] or 0) * counts["count"])
    figures = (passed, counts["failed"], counts["server_failed"], counts["passed"] - passed, 0)
    return dict(zip(Outcome, figures, strict=True))


def scored_count(summary: Summary) -> int:
    """What the pass rate is a share of."""
    return summary["transactions"]["count"] - outcome_counts(summary)[Outcome.UNSCORED]


def outcome_label(outcome: Outcome, count: int, *, worded: bool = True) -> str:
    return f"{OUTCOME_SIGNS[outcome][0]} {count:,}" + (f" {outcome.word}" if worded else "")


def untested_lines(overview: Overview, most: int | None = None) -> list[str]:
    """The domain's names that no story expects, up to `most` of each kind."""
    lines = []
    for kind, figures in (overview["coverage"] or {}).items():
        if names := figures["untested"]:
            more = f" and {len(names) - most:,} more" if most and len(names) > most else ""
            lines.append(f"{len(names):,} of {figures['count']:,} {kind}: {', '.join(names[:most])}{more}")
    return lines


def changed_cases(robustness: Mapping[str, Json]) -> str:
    sample = f"a sample of {robustness['cases']:,} of " if robustness["cases"] < robustness["passes"] else ""
    return (
        f"Changes to {sample}the {counted(robustness['passes'], 'case')} that passed; no score counts them."
    )


def robustness_rows(overview: Overview) -> list[tuple[str, str]]:
    """A label and a line, then a line for each change that some case took."""
    if not (found := overview.get("robustness")):
        return []
    return [
        ("Robust", changed_cases(found)),
        *(
            (
                "",
                f"{percent(own['survived']):>6} of {own['count']:,} survive {change.title}",
            )
            for name, change in CHANGES.items()
            if (own := found[name])["count"]
        ),
    ]


def count_cases(mode: str, count: int) -> str:
    return counted(count, *Mode(mode).nouns)


def caveats(summary: Summary) -> list[str]:
    """Whatever would make the headline rates mislead if it went unsaid, the weightiest first."""
    notes = list(summary.get("model_changes", ()))
    if label := summary.get("unlearned_label"):
        notes.append(unlearned_caveat(label))
    cases = partial(count_cases, summary["mode"])
    if (edits := summary.get("edits")) and edits["count"]:
        notes.append(
            f"With {counted(edits['count'], 'edit')} of the truth, made after seeing the answers;"
            f" as run, {percent(edits['as_run_pass_rate'])} passed."
        )
    if count := summary["not_asked"]:
        notes.append(f"The run is unfinished: {cases(count)} not asked yet.")
    if count := summary["skipped_rows"]:
        notes.append(f"{counted(count, 'broken row')} skipped, and in no figure.")
    if summary.get("baseline_stands_in"):
        notes.append("This Rasa project has no trained model: these figures are the built-in baseline's.")
    notes += _not_run_caveats(summary)
    notes += _speech_caveats(summary.get("speech") or {})
    drafted = summary.get("drafted") or {}
    if count := drafted.get(PROPOSED, 0):
        notes.append(f"{cases(count)} proposed and not yet confirmed: unscored, and not in the pass rate.")
    if count := drafted.get(UNSEEN, 0):
        notes.append(
            f"{cases(count)} labelled with their topic, unseen: for training, and not in the pass rate."
        )
    if count := drafted.get(CONFIRMED, 0):
        notes.append(f"{cases(count)} confirmed as drafted, which flatters the engines that drafted them.")
    notes += _training_caveat(summary["training_overlap"], summary["pass_rate"])
    notes += moved_caveat(summary)
    notes += _engine_caveats(summary)
    errors = summary["asr_errors"] if summary["asr_fallbacks"] else 0
    for count, fault in ((errors, "failed on"), (summary["asr_fallbacks"] - errors, "heard nothing in")):
        if count:
            notes.append(f"ASR {fault} {counted(count, 'clip')}: NLU got the transcription, and no credit.")
    if unchecked := summary.get("unchecked"):
        notes += [
            f"Not checked in {cases(count)}, so these cannot pass: {why}." for why, count in unchecked.items()
        ]
    elif count := summary["unscored"]["cases"] - drafted.get(PROPOSED, 0) - drafted.get(UNSEEN, 0):
        check, it = ("checks", "it is") if count == 1 else ("check", "they are")
        notes.append(f"{cases(count)} {check} nothing, so {it} unscored and not in the pass rate.")
    if count := summary["stories"]["with_warnings"]:
        notes.append(Minor(f"{cases(count)} passed only after action_unlikely_intent."))
    if count := summary["unchecked_responses"]:
        notes.append(
            f"{cases(count)} passed on the retrieval action alone, as NLU selected no response."
            " Rasa, and so story_report.json, counts that as a failure."
        )
    if summary["top_1_pass_rate"] != summary["pass_rate"]:
        notes.append(
            f"N-best scoring is lenient: on the first reading, {percent(summary['top_1_pass_rate'])} pass."
        )
    if summary["limit"]:
        notes.append(f"A trial run, limited to the first {cases(summary['limit'])}.")
    if count := summary["any_value_entities"]:
        notes.append(Minor(f'{counted(count, "entity", "entities")} expected as "", where any value passes.'))
    for note in summary["engine_notes"]:
        notes.append(note if any(words in note for words in WEIGHTY_NOTES) else Minor(note))
    notes += [Minor(f"{warning} ({cases(count)})") for warning, count in summary["warnings"].items()]
    return notes


def unlearned_caveat(label: Mapping[str, Json]) -> str:
    name, fault = label["name"], "has no sample" if label["training_is_known"] else "is never answered"
    flag = f"--reject-intent {shlex.quote(name)}"
    return f"{name} ({label['count']:,} cases) {fault}. If it means out of scope, give {flag}"


def _not_run_caveats(summary: Summary) -> Iterator[str]:
    if summary.get("training_stands_in"):
        yield "These are the training stories, so passing them shows memory, not accuracy."
    files = summary.get("not_run") or []
    for each in files[:_MOST_FILES]:
        yield f"Not run: the {each['holds']} in {each['file']}. Use: {each['command']}"
    if rest := files[_MOST_FILES:]:
        yield f"Nor were {counted(len(rest), 'more test file')}, which overview.json lists under not_run."


def _engine_caveats(summary: Summary) -> Iterator[str]:
    if summary.get("intents_only"):
        yield Minor("Only intents are scored.")
    elif (entities := summary["entities"])["recall"] == 0 and entities["precision"] is None:
        yield "The engine gave no entity at all. If it is a plain classifier, use --intents-only."
    if count := (summary.get("repeats") or {}).get("flipped"):
        yield f"{count_cases(summary['mode'], count)} both passed and failed when asked again."


def _speech_caveats(speech: Mapping[str, Json]) -> Iterator[str]:
    if speech.get("voice"):
        yield f"The speech is synthetic ({speech['voice']}): real callers would score otherwise."
    if speech.get("condition"):
        yield f"The clips were degraded on purpose: {speech['condition']}."


def moved_caveat(summary: Summary) -> list[str]:
    names = rate_names(summary)
    ended = [f"{names[key]} {percent(figure)}" for key, figure in (summary.get("as_ended") or {}).items()]
    return [f"Judged by corrected rules; this run ended with {' and '.join(ended)}."] if ended else []


def _training_caveat(overlap: dict[str, Json] | None, pass_rate: float | None) -> list[str]:
    if not overlap or not overlap["count"]:
        return []
    if overlap["memory_only"]:
        return ["Every case is also a training sample: this run measured memory only."]
    passed, scored = outcome_counts(overlap["without"])[Outcome.PASSED], scored_count(overlap["without"])
    were = "case is also a training sample" if overlap["count"] == 1 else "cases are also training samples"
    rest = overlap["without"]["pass_rate"]
    note = f"{overlap['count']:,} {were}; of the rest, {passed:,} of {scored:,} passed ({percent(rest)})."
    return [Minor(note) if abs((rest or 0) - (pass_rate or 0)) < _SLIGHT else note]


def score_line(summary: Summary, *, worded: bool = False) -> Text:
    line = Text()
    for outcome, count in outcome_counts(summary).items():
        if count or outcome in _SHOWN_AT_NOUGHT:
            style = f"bold {OUTCOME_SIGNS[outcome][1]}" if count else QUIET
            line.append(f"{outcome_label(outcome, count, worded=worded)}  ", style)
    figures = flattened(summary)
    for key, name in _main_rate_names(summary).items():
        line.append(f"  {name} ", QUIET).append(percent(figures[key]), "bold")
    return line


def rasa_lines(view: Mapping[str, Json]) -> Iterator[str]:
    """The summary's key `rasa`, in words."""
    yield "Rasa's view: fallbacks undone, entities per token, F1 weighted"
    if view["intent"] is None:
        yield "no intent report: as in Rasa, it needs two intents or more"
    for name, figures in (("intents", view["intent"]), ("responses", view["response_selection"])):
        if figures:
            yield f"{name}: {_rates(figures)}"
    yield from (f"{extractor}: {_rates(figures)}" for extractor, figures in view["entities"].items())
    if count := view["fallbacks"]:
        yield f"hides {counted(count, 'fallback')}, and counts {view['fallbacks_counted_right']:,} as right"
    if count := view["value_mismatches"]:
        yield f"counts {counted(count, 'entity', 'entities')} with a wrong value as right"
    if count := view["unanswered"]:
        yield f"leaves out {counted(count, 'case')} with no answer"
    if count := view["unlocated"]:
        yield f"leaves out the entities of {counted(count, 'case')}, whose words cannot be located"


def _rates(figures: Mapping[str, Json]) -> str:
    accuracy, f1, precision = (percent(figures[key]) for key in ("accuracy", "f1", "precision"))
    return f"F1 {f1}  precision {precision}  accuracy {accuracy}"
