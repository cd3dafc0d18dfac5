"""A run's summary in words, the same on the screen, in the terminal and in the reports."""

from collections.abc import Iterator, Mapping
from functools import partial

from rich.text import Text

from mtt_tui.model.answers import Mode
from mtt_tui.model.cases import Json
from mtt_tui.model.summary import Overview, Summary
from mtt_tui.model.verdicts import Status
from mtt_tui.reports.styled import QUIET, SIGNS
from mtt_tui.scoring.values import flattened
from mtt_tui.text.display import counted, percent

_WORDS = {Status.PASSED: "passed", Status.FAILED: "failed", Status.SERVER_FAILED: "unanswered"}


def engine_names(summary: Summary) -> str:
    return " · ".join(f"{role} {label}" for role, label in engine_roles(summary))


def engine_roles(summary: Summary) -> list[tuple[str, str]]:
    """Each engine's label, behind `NLU`, `ASR` or, for stories, `Bot`."""
    mode = Mode(summary["mode"])
    return [(mode.engine_title(role), name) for role, name in summary["engines"].items() if name]


def rate_names(summary: Summary) -> dict[str, str]:
    """The names of the headline rates that apply to the run's mode, by their dotted keys."""
    mode, names = Mode(summary["mode"]), {"pass_rate": "pass"}
    if mode.uses_bot:
        names["actions.accuracy"] = "actions"
    if mode.uses_nlu or summary["intent"]["count"]:
        names |= {"intent.accuracy": "intent", "entities.f1": "entity F1"}
    if mode.uses_asr:
        names["word_error_rate"] = "CER" if summary["error_rate_unit"] == "character" else "WER"
    return names


def rates(summary: Summary) -> list[tuple[str, str]]:
    figures = flattened(summary)
    return [(name, percent(figures[key])) for key, name in rate_names(summary).items()]


def interval_line(overview: Overview) -> str:
    found = ((name, overview["intervals"][key]) for key, name in rate_names(overview).items())
    return "  ".join(
        f"{name} {percent(ends['low']).rstrip('%')}-{percent(ends['high'])}" for name, ends in found if ends
    )


def untested_lines(overview: Overview, most: int | None = None) -> list[str]:
    """The domain's names that no story expects, up to `most` of each kind."""
    lines = []
    for kind, figures in (overview["coverage"] or {}).items():
        if names := figures["untested"]:
            more = f" and {len(names) - most:,} more" if most and len(names) > most else ""
            lines.append(f"{len(names):,} of {figures['count']:,} {kind}: {', '.join(names[:most])}{more}")
    return lines


def count_cases(mode: str, count: int) -> str:
    return counted(count, *Mode(mode).nouns)


def caveats(summary: Summary) -> list[str]:
    """Whatever would make the headline rates mislead if it went unsaid, the weightiest first."""
    notes = []
    cases = partial(count_cases, summary["mode"])
    if count := summary["not_asked"]:
        notes.append(f"The run is unfinished: {cases(count)} not asked yet.")
    if count := summary["skipped_rows"]:
        notes.append(f"{counted(count, 'broken row')} skipped, and in no figure.")
    notes += _training_caveat(summary["training_overlap"])
    if count := summary["asr_fallbacks"]:
        notes.append(
            f"ASR gave no words for {counted(count, 'case')}: NLU got the transcription, and no credit."
        )
    if count := summary["stories"]["with_warnings"]:
        notes.append(f"{cases(count)} passed only after action_unlikely_intent.")
    if count := summary["unchecked_responses"]:
        notes.append(
            f"{cases(count)} passed on the retrieval action alone, as NLU selected no response."
            " Rasa, and so story_report.json, counts that as a failure."
        )
    if summary["top_1_pass_rate"] != summary["pass_rate"]:
        notes.append(
            f"N-best scoring is lenient: on the first reading, {percent(summary['top_1_pass_rate'])} pass."
        )
    if count := summary["unscored"]["cases"]:
        rest = percent(summary["scored_pass_rate"])
        notes.append(f"{cases(count)} with no label cannot fail; of the rest, {rest} pass.")
    if summary["limit"]:
        notes.append(f"A trial run, limited to the first {cases(summary['limit'])}.")
    if count := summary["any_value_entities"]:
        notes.append(f'{counted(count, "entity", "entities")} expected as "", where any value passes.')
    notes += summary["engine_notes"]
    notes += [f"{warning} ({cases(count)})" for warning, count in summary["warnings"].items()]
    return notes


def _training_caveat(overlap: dict[str, Json] | None) -> list[str]:
    if not overlap or not overlap["count"]:
        return []
    if overlap["memory_only"]:
        return ["Every case is also a training sample: this run measured memory only."]
    others = overlap["without"]["transactions"]
    were = "case is also a training sample" if overlap["count"] == 1 else "cases are also training samples"
    return [
        f"{overlap['count']:,} {were}; of the rest, {others['passed']:,} of {others['count']:,} passed"
        f" ({percent(overlap['without']['pass_rate'])})."
    ]


def score_line(summary: Summary, *, worded: bool = False) -> Text:
    line = Text()
    for status, (mark, colour) in SIGNS.items():
        count = summary["transactions"][status]
        label = f"{mark} {count:,} {_WORDS[status]}" if worded else f"{mark} {count:,}"
        line.append(f"{label}  ", f"bold {colour}" if count else QUIET)
    for name, rate in rates(summary):
        line.append(f"  {name} ", QUIET).append(rate, "bold")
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
