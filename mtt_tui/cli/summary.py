"""The summary of a run, for a person or for a program."""

import math
import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.text import Text

from mtt_tui.cli.console import print_caveats, print_more, print_rows, result_console
from mtt_tui.cli.output import VERBOSE, print_json
from mtt_tui.diagnosis.query import is_failure
from mtt_tui.diagnosis.symptoms.wording import SYMPTOM, commonest
from mtt_tui.reports.case_text import outcome
from mtt_tui.reports.effort import effort_rows
from mtt_tui.reports.headline import (
    Minor,
    caveats,
    count_cases,
    engine_roles,
    interval_line,
    rasa_lines,
    robustness_rows,
    scope_line,
    score_line,
    unlearned_caveat,
    untested_lines,
)
from mtt_tui.reports.overview import Findings, findings, lines_of
from mtt_tui.reports.styled import BAD, GOOD, QUIET, plain, sign
from mtt_tui.runs.history import RUNS_FOLDER
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted, percent, shown_path
from mtt_tui.workflows.probing import can_be_probed

MOST_HEIGHT = 23
"""So that the prompt after it leaves it on a screen of 24 lines."""
MOST_CAUSES = 5
MOST_FAILURES, FEW_FAILURES = 10, 30
MOST_MINOR_NOTES = 2
_FURTHER_EFFORT = ("Latency", "Tokens")
LONGEST_PLACE = 44
MOST_LINES = 8
MOST_NAMES = 4
LABEL_WIDTH = 7


def print_summary(run: ScoredRun, *, as_json: bool) -> None:
    print_findings(findings(run), as_json=as_json)


def print_findings(found: Findings, *, as_json: bool) -> None:
    if as_json:
        print_json(found.overview)
        return
    console, is_whole = result_console(), VERBOSE.get()
    head, tail = partial(_print_scores, found=found, is_whole=is_whole), partial(_print_end, found=found)
    room = math.inf if is_whole else MOST_HEIGHT - _height(console, head) - _height(console, tail)
    head(console)
    for part, most in ((_print_causes, MOST_CAUSES), (_print_failures, MOST_FAILURES)):
        # As many rows as there is room for.
        for count in range(most, 0, -1):
            rows = partial(part, found=found, most=count, is_whole=is_whole)
            if (height := _height(console, rows)) <= room:
                rows(console)
                room -= height
                break
    tail(console)


def _height(console: Console, printing: Callable[[Console], None]) -> int:
    """In the terminal's lines, with those that it wraps."""
    with console.capture() as capture:
        printing(console)
    lines = Text.from_ansi(capture.get()).split() if capture.get() else ()
    return sum(max(1, math.ceil(line.cell_len / console.width)) for line in lines)


def _print_scores(console: Console, found: Findings, is_whole: bool) -> None:
    spec = found.run.record.spec
    console.print(plain(f"{spec.truth.name} · {spec.mode.title_text}", "bold"))
    # It comes before the scores, since they mean little until it is settled.
    first = [unlearned_caveat(label)] if (label := found.overview["unlearned_label"]) else []
    print_caveats(console, first)
    scores = score_line(found.overview, worded=True)
    # The widest gap is the one between the counts and the rates.
    for part in [scores] if scores.cell_len <= console.width else scores.split("    "):
        console.print(part, soft_wrap=True)
    if scope := scope_line(found.overview):
        console.print(scope, soft_wrap=True)
    notes = [note for note in caveats(found.overview) if note not in first]
    minor = [note for note in notes if isinstance(note, Minor) and not is_whole]
    hidden = minor[MOST_MINOR_NOTES:]
    print_caveats(console, [note for note in notes if note not in hidden])
    print_more(console, len(hidden), "see them with --verbose")
    facts = (*_facts(found), *(_further_facts(found) if is_whole else ()))
    print_rows(console, [(Text(name.ljust(LABEL_WIDTH), QUIET), plain(fact)) for name, fact in facts])


def _print_end(console: Console, found: Findings) -> None:
    console.print()
    if found.rasa_folder:
        _print_line(console, "Files", shown_path(found.rasa_folder))
    _print_line(console, "Run", shown_path(found.run.folder))
    if step := _next_step(found):
        _print_line(console, "Next", step)
    print_gates(console, found)


def _next_step(found: Findings) -> str | None:
    run = found.run
    if not _new_failures(run):
        return None
    beside = run.folder.parent
    is_latest = beside == RUNS_FOLDER.absolute() and run.folder == max(beside.iterdir())
    name = "" if is_latest else f" {shlex.quote(shown_path(run.folder))}"
    steps = [f"`mtt open{name}` shows the failures"]
    if found.diagnosis.explanation.unexplained and not found.overview["explanation"] and can_be_probed(run):
        steps.append(f"`mtt explain{name}` finds root causes")
    elif not (run.rules.mode.uses_bot or run.unasked):
        steps.append(f"`mtt improve{name}` tries changes")
    return "; ".join(steps)


def print_gates(console: Console, found: Findings) -> None:
    for gate in found.overview["gates"]:
        label = ("✓ gate passed: ", GOOD) if gate["passed"] else ("✗ gate failed: ", f"bold {BAD}")
        files = gate.get("files", ()) if found.run.cases[0].source else ()
        lines = f" See {some_lines(gate['lines'], files)}." if gate.get("lines") else ""
        console.print(Text.assemble(label, plain(gate["sentence"] + lines)), soft_wrap=True)
        print_caveats(console, gate.get("caveats", ()))


def print_cases(console: Console, run: ScoredRun, positions: Sequence[int]) -> None:
    rows = [
        (
            Text.assemble(sign(run.verdicts[position]), " ", plain(_short(run.place(position)), QUIET)),
            plain(run.cases[position].text),
            plain(outcome(run, position) + (" (known)" if position in run.known else "")),
        )
        for position in positions
    ]
    print_rows(console, rows)


def _short(place: str) -> str:
    """A path into an export would leave no room for the case."""
    return f"…/{place.rpartition('/')[2]}" if len(place) > LONGEST_PLACE and "/" in place else place


def some_lines(lines: Sequence[int], files: Sequence[str] = ()) -> str:
    """`files` has one for each line."""
    several = len(set(files)) > 1
    # Cases share a line in JSON that has no line breaks.
    places = list(dict.fromkeys(f"{files[at]}:{n}" if several else str(n) for at, n in enumerate(lines)))
    more = f" and {len(places) - MOST_LINES:,} more" if len(places) > MOST_LINES else ""
    listed = ", ".join(places[:MOST_LINES]) + more
    if several:
        return listed
    return f"line{'s' if len(places) > 1 else ''} {listed}" + (f" of {files[0]}" if files else "")


def some_places(run: ScoredRun, positions: Sequence[int]) -> str:
    """The file goes unsaid only where the truth is one file."""
    files = [source for position in positions if (source := run.cases[position].source)]
    return some_lines(lines_of(run, positions), files)


def _print_line(console: Console, label: str, text: str) -> None:
    # Never wrapped, so that it can be copied.
    console.print(Text.assemble((label.ljust(LABEL_WIDTH + 2), QUIET), plain(text)), soft_wrap=True)


def _print_causes(console: Console, found: Findings, most: int, is_whole: bool) -> None:
    every, mode = found.diagnosis.causes, found.overview["mode"]
    # A symptom of one case says no more than that case's own row.
    causes = [cause for cause in every if len(cause.positions) > 1 or cause.evidence != SYMPTOM][:most]
    if not causes:
        return
    of = (
        f", {len(causes)} of {len(every):,} (see `mtt report --by cause`)" if len(every) > len(causes) else ""
    )
    console.print(Text.assemble(("\nTop causes", "bold"), (of, QUIET)))
    rows = [
        (
            Text(count_cases(mode, len(cause.positions)), BAD),
            plain(cause.sentence),
            Text(cause.evidence, QUIET),
        )
        for cause in causes
    ]
    if causes[0].evidence != SYMPTOM:
        rows[0][1].append("\n").append_text(plain(causes[0].advice, QUIET))
    print_rows(console, rows, counts=True)
    print_caveats(console, found.diagnosis.explanation.caveats)


def _print_failures(console: Console, found: Findings, most: int, is_whole: bool) -> None:
    """A few of hundreds would say less than their causes do."""
    run, new = found.run, _new_failures(found.run)
    if new and (is_whole or len(new) <= FEW_FAILURES):
        of = f", {most} of {len(new):,}" if len(new) > most else ""
        console.print(Text.assemble(("\nNew failures" if run.known else "\nFailures", "bold"), (of, QUIET)))
        print_cases(console, run, new[:most])


def _new_failures(run: ScoredRun) -> list[int]:
    return [p for p in range(len(run.cases)) if p not in run.known and is_failure(run, p)]


def _facts(found: Findings) -> Iterator[tuple[str, str]]:
    run, overview = found.run, found.overview
    if line := interval_line(overview):
        yield "95% CI", line
    if listed := overview["vocabulary"]:
        heard = f"heard {counted(listed['wrongly_heard'], 'time')} where not said"
        which = f": {commonest(Counter(listed['words']))}" if listed["words"] else ""
        yield "Words", f"{listed['count']:,} in the vocabulary, {heard}{which}"
    if on_text := overview["perfect_text"]:
        heard, perfect = percent(on_text["end_to_end_pass_rate"]), percent(on_text["pass_rate"])
        cases = counted(on_text["count"], "case")
        yield "Speech", f"{heard} pass end to end, {perfect} on perfect text ({cases})"
    if (known := overview["known"])["failures"] or known["lapsed"]:
        lapsed = f", {known['lapsed']:,} of them marked with another wrong answer" if known["lapsed"] else ""
        yield "Known", f"{counted(known['failures'], 'known failure')}; {known['new_failures']:,} new{lapsed}"
    yield from (row for row in effort_rows(overview) if row[0] not in _FURTHER_EFFORT)
    yield from robustness_rows(overview)
    if after := overview["after_fix"]:
        yield "Fix", f"since {shown_path(Path(after['before']))}: {after['verdict']}"
    if found.suspects:
        what = "the truth or the clip" if run.record.spec.mode.uses_asr else "the truth"
        yield "Suspect", f"{what} may be wrong on {some_places(run, sorted(found.suspects))}"
    if view := overview.get("rasa"):
        yield from (("" if index else "Rasa", text) for index, text in enumerate(rasa_lines(view)))
    yield from engine_roles(overview)


def _further_facts(found: Findings) -> Iterator[tuple[str, str]]:
    overview = found.overview
    if (values := overview["value_overlap"]) and values["seen"] and values["unseen"]:
        seen, unseen = (
            f"{percent(values[f'{side}_recall'])} of {values[side]:,}" for side in ("seen", "unseen")
        )
        yield "Values", f"right in {seen} seen in training, {unseen} unseen"
    yield from (row for row in effort_rows(overview) if row[0] in _FURTHER_EFFORT)
    for index, line in enumerate(untested_lines(overview, MOST_NAMES)):
        yield "" if index else "No test", line
    yield from (("" if index else "Rules", rule) for index, rule in enumerate(overview["rules"]))
