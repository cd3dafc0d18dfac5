"""`mtt explain`: probe a run's engine for the root causes of its failures, and try their remedies."""

import argparse
from contextlib import nullcontext
from pathlib import Path

from rich.console import Console
from rich.text import Text

from mtt_tui.cli.console import print_caveats, print_rows, result_console
from mtt_tui.cli.output import print_json, print_note
from mtt_tui.cli.plain_run import perform
from mtt_tui.cli.run_options import RUN_HELP, add_engine_options, add_option, run_options
from mtt_tui.cli.summary import some_places
from mtt_tui.config.options import OPTIONS, RunOptions
from mtt_tui.diagnosis.root_causes.explanation import RootCause, explanation_of
from mtt_tui.diagnosis.root_causes.knowledge import Knowledge
from mtt_tui.engines.meter import Budget, BudgetSpent
from mtt_tui.fixes.remedies import remedy_for
from mtt_tui.model.annotations import Json
from mtt_tui.reports.diff import diff_runs
from mtt_tui.reports.effort import amount
from mtt_tui.reports.headline import robustness_rows
from mtt_tui.reports.root_causes import root_cause_table
from mtt_tui.reports.styled import BAD, QUIET, plain
from mtt_tui.runs.history import find_run
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted, shown_path
from mtt_tui.workflows.explain import Explain
from mtt_tui.workflows.probing import runs_here
from mtt_tui.workflows.retrain import Retrain, requests_of_a_try, set_up_again


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", nargs="?", default="latest", help=RUN_HELP)
    parser.add_argument(
        "--try",
        dest="tries",
        action="store_true",
        help="retrain on each remedy that needs no person, and show what it fixed and broke",
    )
    add_option(parser, OPTIONS["perturb"], help=f"also {OPTIONS['perturb'].help}")
    add_option(parser, OPTIONS["budget"], help="the most requests to make, for probes and tries together")
    parser.add_argument("--json", action="store_true", help="print the root causes as JSON")
    add_engine_options(parser)


def execute(args: argparse.Namespace) -> int:
    folder, flags = find_run(args.run), run_options(args)
    if args.tries:
        set_up_again(ScoredRun.load(folder), flags)
    perform(job := Explain(folder, RunOptions(explain=True).over(flags), tries=args.tries))
    assert job.result
    run, overview = job.result.run, job.result.overview
    explanation = explanation_of(run)
    assert explanation
    document = explanation.as_json(run)
    document.update(run=str(run.folder), robustness=overview["robustness"])
    if args.tries:
        knowledge = Knowledge(run)
        for entry, cause in zip(document["root_causes"], explanation.root_causes, strict=True):
            entry.update(_tried(knowledge, cause, flags, job.budget))
    document.update(cost=overview["cost"])
    if args.json:
        print_json(document)
    else:
        _print_explanation(console := result_console(), run, document["root_causes"])
        rows = [*robustness_rows(overview), *_spending_rows(run, job.budget, document)]
        print_rows(console, [(Text(name, QUIET), plain(fact)) for name, fact in rows])
    return 3 if job.unanswered else 0


def _tried(knowledge: Knowledge, cause: RootCause, flags: RunOptions, budget: Budget) -> dict[str, Json]:
    """Its remedy alone, against the run itself. No file of the user's changes."""
    if (lesson := remedy_for(knowledge, cause)) is None:
        return {"tried": None}
    requests = requests_of_a_try(run := knowledge.run)
    if budget.left is not None and requests > budget.left:
        reason = f"No: a try takes {counted(requests, 'request')}, and the budget has {budget.left:,} left."
        return {"tried": None, "not_tried": reason}
    print_note(f"Trying: {lesson.title}")
    try:
        with budget.in_force() if requests else nullcontext():
            perform(job := Retrain(run.folder, flags, lesson))
    except BudgetSpent:
        return {"tried": None, "not_tried": "Not to the end: retries used the budget up."}
    assert job.result
    diff = diff_runs(run, job.result.run)
    fixed = len({old for old, _ in diff.fixed}.intersection(cause.positions))
    aimed = {"change": lesson.title, "aimed_at": len(cause.positions), "fixed_of_those": fixed}
    return {"tried": aimed | diff.as_json()}


def _spending_rows(run: ScoredRun, budget: Budget, document: dict[str, Json]) -> list[tuple[str, str]]:
    rows = [] if runs_here(run) else [("Asked", counted(budget.requests, "request"))]
    if (total := document["cost"]["total"]) is not None:
        tries = (cause["tried"] for cause in document["root_causes"] if cause.get("tried"))
        of_tries = sum(tried["cost"]["after"]["total"] or 0 for tried in tries)
        more = f", and {amount(of_tries)} for the tries" if of_tries else ""
        rows.append(("Cost", f"{amount(total)} for this run and its probes{more}"))
    return rows


def _print_explanation(console: Console, run: ScoredRun, causes: list[Json]) -> None:
    """`causes` are those of the JSON, with what their tries gave."""
    table = root_cause_table(run)
    if not (table and table.rows):
        console.print("No case has a wrong answer, so there is nothing to explain.")
        return
    for row, entry in zip(table.rows, causes, strict=False):
        example = row.examples[0]
        rows = [
            *(("", detail) for detail in row.details),
            ("Example", f"{run.place(example.position)}  {example.text}"),
            ("", example.reason),
            ("Remedy", row.remedy),
            ("See", some_places(run, row.positions)),
        ]
        if tried := entry.get("tried"):
            rows += [
                (
                    "Tried",
                    f"{tried['change']}: {tried['fixed_of_those']:,} of these {tried['aimed_at']:,} pass.",
                ),
                ("", tried["verdict"]),
                ("", f"mtt diff {shown_path(run.folder)} {shown_path(Path(tried['after']))}"),
            ]
        if reason := entry.get("not_tried"):
            rows.append(("Tried", reason))
        count = Text(row.cases, f"bold {BAD}")
        console.print(Text.assemble(count, "  ", plain(row.sentence, "bold"), (f"  {row.evidence}", QUIET)))
        print_rows(console, [(Text(f"  {label:<7}", QUIET), plain(text)) for label, text in rows])
        console.print()
    console.print(table.totals)
    print_caveats(console, table.caveats)
