"""`mtt diff`: what was fixed and what regressed between two runs, or two folders of `rasa test`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from mtt_tui.cli.console import grid, print_caveats, print_more, print_rows, print_table, result_console
from mtt_tui.cli.output import print_json, print_problems
from mtt_tui.cli.run_options import RUN_HELP
from mtt_tui.formats.rasa.results import Listed, ResultPart, holds_results
from mtt_tui.model.errors import InputError
from mtt_tui.reports.case_text import answer_parts
from mtt_tui.reports.diff import Pair, RunDiff, diff_runs, scope_intervals
from mtt_tui.reports.diff_groups import OF_RASA_FOLDERS, DiffGroup, Sides, grouped
from mtt_tui.reports.effort import effort_rows
from mtt_tui.reports.headline import engine_names, scope_line, score_line
from mtt_tui.reports.rasa.diff import PartDiff, diff_results
from mtt_tui.reports.styled import QUIET, plain, sign
from mtt_tui.runs.database import holds_run
from mtt_tui.runs.history import find_run, is_experiment
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import percent, shown_path
from mtt_tui.workflows.report import edits_left_out

MOST_CASES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "before", metavar="A", help=f"the earlier run: {RUN_HELP}; or a folder that `rasa test` wrote"
    )
    parser.add_argument("after", metavar="B", help="the later run")
    parser.add_argument("--all", action="store_true", help="list every case, not the first few of each kind")
    parser.add_argument("--json", action="store_true", help="print the counts and lines as JSON")


def execute(args: argparse.Namespace) -> int:
    before, after = folders = _folder(args.before), _folder(args.after)
    if _is_rasas(before) and _is_rasas(after):
        return compare_folders(before, after, args, None if args.all else MOST_CASES)
    for folder in filter(_is_rasas, folders):
        raise InputError(
            "these are Rasa's result files, scored by other rules than a run. Compare two of a kind:"
            " `mtt test --successes --out DIR` leaves both a run and such a folder.",
            folder,
        )
    diff = diff_runs(*map(ScoredRun.load, folders))
    print_problems([*edits_left_out(diff.before), *edits_left_out(diff.after)])
    if args.json:
        print_json(diff.as_json())
    elif diff.paired:
        print_diff(diff, everything=args.all)
    diff.require_pairs()
    return 3 if diff.unanswered else 1 if diff.regressed else 0


def _folder(name: str) -> Path:
    return Path(name) if _is_rasas(Path(name)) else find_run(name)


def _is_rasas(folder: Path) -> bool:
    return holds_results(folder) and not holds_run(folder) and not is_experiment(folder)


def print_diff(diff: RunDiff, *, everything: bool) -> None:
    console, most = result_console(), None if everything else MOST_CASES
    for group, cases in grouped(diff):
        if cases:
            print_group(console, group, len(cases), most, _cases_table(diff, cases[:most]))
            console.print()
    with_scope = diff.has_scope
    for name, run in (("A", diff.before), ("B", diff.after)):
        summary = run.summary()
        console.print(plain(f"{name}  {shown_path(run.folder)} · {engine_names(summary)}"), soft_wrap=True)
        console.print(Text("   ") + score_line(summary), soft_wrap=True)
        if with_scope:
            console.print(Text("   ") + scope_line(summary, always=True), soft_wrap=True)
            console.print(Text("   ") + plain(f"95% CI  {scope_intervals(run)}", QUIET), soft_wrap=True)
        for label, line in effort_rows(summary):
            console.print(Text("   ") + plain(f"{label:<8}{line}", QUIET), soft_wrap=True)
    console.print(plain(diff.verdict_sentence, "bold"), soft_wrap=True)
    print_caveats(console, diff.caveats)


def print_group(console: Console, group: DiffGroup, count: int, most: int | None, table: Table) -> None:
    console.print(plain(f"{group.title}: {count:,}", f"bold {group.colour}".strip()))
    print_table(console, table)
    print_more(console, count - (most or count), "--all lists them")


def _cases_table(diff: RunDiff, cases: Sequence[Sides]) -> Table:
    if pairs := [(old, new) for old, new in cases if old is not None and new is not None]:
        return _answers_table(diff, pairs)
    alone = (diff.side_of(*sides) for sides in cases)
    return grid([(plain(run.place(at), QUIET), plain(run.cases[at].text)) for run, at in alone])


def _answers_table(diff: RunDiff, pairs: Sequence[Pair]) -> Table:
    table = Table(box=None, pad_edge=False, expand=True, header_style=QUIET)
    table.add_column("line", justify="right", no_wrap=True, style=QUIET)
    for heading in ("text", "A", "B"):
        table.add_column(heading, ratio=1, overflow="fold")
    for old, new in pairs:
        case = diff.after.cases[new]
        before, after = answer_parts(diff.before, old), answer_parts(diff.after, new)
        # The parts on which the runs agree are left out, unless that would leave nothing.
        shared = before.keys() & after.keys() if before.keys() != after.keys() else set()
        table.add_row(
            plain(case.short_place),
            plain(case.text),
            _cell(diff.before, old, [text for key, text in before.items() if key not in shared]),
            _cell(diff.after, new, [text for key, text in after.items() if key not in shared]),
        )
    return table


def _cell(run: ScoredRun, position: int, parts: Sequence[str]) -> Text:
    return sign(run.verdicts[position]) + " " + Text("\n  ").join(map(plain, parts or ["nothing more"]))


def compare_folders(before: Path, after: Path, args: argparse.Namespace, most: int | None) -> int:
    diff = diff_results(before, after)
    if args.json:
        print_json(diff.as_json())
    diff.require_pairs()
    if not args.json:
        console = result_console()
        for part in diff.parts:
            _print_part(console, part, most)
        for name, folder in (("A", before), ("B", after)):
            console.print(plain(f"{name}  {shown_path(folder.absolute())}"), soft_wrap=True)
        for part in diff.parts:
            console.print(plain(f"{_title(part)}: {part.verdict_sentence}", "bold"), soft_wrap=True)
        print_caveats(console, diff.caveats)
    return 3 if diff.is_incomplete else int(diff.has_new_failures)


def _title(part: PartDiff) -> str:
    return part.name[0].upper() + part.name[1:]


def _print_part(console: Console, part: PartDiff, most: int | None) -> None:
    console.print(plain(_title(part), "bold underline"))
    old, new = part.before.figures, part.after.figures
    rows = [(name, old[name], new[name]) for name in new if name in old]
    rows += [(f"F1 of {label}", a, b) for label, a, b in part.moved[:most]]
    print_rows(console, [(plain(name, QUIET), plain(f"{percent(a)} → {percent(b)}")) for name, a, b in rows])
    print_more(console, len(part.moved) - len(part.moved[:most]), "--all lists them")
    for group in OF_RASA_FOLDERS:
        if cases := part.cases[group.key]:
            console.print()
            print_group(console, group, len(cases), most, _listed_table(part, cases[:most]))
    console.print()


def _listed_table(part: PartDiff, cases: Sequence[Listed]) -> Table:
    table = Table(box=None, pad_edge=False, expand=True, header_style=QUIET)
    headings = ("story",) if part.name == "stories" else ("text", "expected")
    for heading in (*headings, "A", "B"):
        table.add_column(heading, ratio=1, overflow="fold")
    for case in cases:
        answers = (_listed_answer(side, case) for side in (part.before, part.after))
        table.add_row(*map(plain, (*case[: len(headings)], *answers)))
    return table


def _listed_answer(part: ResultPart, case: Listed) -> str:
    if wrong := (part.failed or {}).get(case):
        return f"✗ {' | '.join(wrong)}"
    if part.passed is None:
        return "not listed"
    return "✓" if case in part.passed else "not tested"
