"""`mtt diff` of two folders that `rasa test` wrote."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table

from mtt_tui.cli.console import print_caveats, print_more, print_rows, print_table, result_console
from mtt_tui.cli.output import print_json
from mtt_tui.formats.rasa.results import Listed, ResultPart
from mtt_tui.reports.styled import BAD, GOOD, QUIET, WARN, plain
from mtt_tui.text.display import percent, shown_path
from mtt_tui.triage.results_diff import PartDiff, diff_results

_TITLES = {
    "regressed": ("Regressed", BAD),
    "newly_failing": ("Failing only in B: regressed, or new", BAD),
    "fixed": ("Fixed", GOOD),
    "no_longer_failing": ("Failing only in A: fixed, or removed", GOOD),
    "changed": ("Failing in another way", WARN),
    "added": ("Added", ""),
    "removed": ("Removed", ""),
}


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
    for group, (title, colour) in _TITLES.items():
        if cases := part.cases[group]:
            console.print()
            console.print(plain(f"{title}: {len(cases):,}", f"bold {colour}"))
            print_table(console, _answers_table(part, cases[:most]))
            print_more(console, len(cases) - len(cases[:most]), "--all lists them")
    console.print()


def _answers_table(part: PartDiff, cases: Sequence[Listed]) -> Table:
    table = Table(box=None, pad_edge=False, expand=True, header_style=QUIET)
    headings = ("story",) if part.name == "stories" else ("text", "expected")
    for heading in (*headings, "A", "B"):
        table.add_column(heading, ratio=1, overflow="fold")
    for case in cases:
        answers = (_answer(side, case) for side in (part.before, part.after))
        table.add_row(*map(plain, (*case[: len(headings)], *answers)))
    return table


def _answer(part: ResultPart, case: Listed) -> str:
    if wrong := (part.failed or {}).get(case):
        return f"✗ {' | '.join(wrong)}"
    if part.passed is None:
        return "not listed"
    return "✓" if case in part.passed else "not tested"
