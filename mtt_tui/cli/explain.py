"""`mtt explain`: probe a run's engine for the root causes of its failures, and try their remedies."""

import argparse
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from rich.console import Console
from rich.text import Text

from mtt_tui.cli.console import print_caveats, print_more, print_rows, result_console
from mtt_tui.cli.output import print_json, print_note
from mtt_tui.cli.plain_run import perform
from mtt_tui.cli.run_options import RUN_HELP, add_engine_options, add_option, run_options
from mtt_tui.cli.summary import some_places
from mtt_tui.config.options import OPTIONS, RunOptions
from mtt_tui.diagnosis.root_causes.explanation import Explanation, RootCause
from mtt_tui.diagnosis.root_causes.knowledge import Knowledge
from mtt_tui.engines.meter import Budget, BudgetSpent
from mtt_tui.experiments.nlu.explaining import explaining
from mtt_tui.fixes.remedies import remedy_for
from mtt_tui.improving.learner import set_up_again
from mtt_tui.improving.retrain import Retrain
from mtt_tui.model.annotations import Json
from mtt_tui.reports.diff import diff_runs
from mtt_tui.reports.effort import amount
from mtt_tui.reports.headline import robustness_rows
from mtt_tui.reports.styled import BAD, QUIET, plain
from mtt_tui.runs.history import find_run
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted, shown_path
from mtt_tui.workflows.probing import requests_of_a_try, runs_here

MOST_SHOWN = 12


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
    perform(job := explaining(folder, RunOptions(explain=True).over(flags), tries=args.tries))
    assert job.result
    run, overview = job.result.run, job.result.overview
    explanation = job.result.diagnosis.explanation
    document = explanation.as_json(run)
    document.update(run=str(run.folder), robustness=overview["robustness"])
    if args.tries:
        knowledge, causes = Knowledge(run), explanation.root_causes
        entries = dict(zip(map(id, causes), document["root_causes"], strict=True))
        for kind in dict.fromkeys((cause.kind, cause.evidence) for cause in causes):
            own = [cause for cause in causes if (cause.kind, cause.evidence) == kind]
            for cause, result in zip(own, _tried(knowledge, own, flags, job.budget), strict=True):
                entries[id(cause)].update(result)
    document.update(cost=overview["cost"])
    if args.json:
        print_json(document)
    else:
        _print_explanation(console := result_console(), run, explanation, document["root_causes"])
        rows = [*robustness_rows(overview), *_spending_rows(run, job.budget, document)]
        print_rows(console, [(Text(name, QUIET), plain(fact)) for name, fact in rows])
    return 3 if job.unanswered else 0


def _tried(knowledge: Knowledge, causes: list[RootCause], flags: RunOptions, budget: Budget) -> list[Json]:
    """The remedy of one kind's root causes, against the run itself. No file of the user's changes."""
    findings = {position: each for cause in causes for position, each in cause.findings.items()}
    if (lesson := remedy_for(knowledge, replace(causes[0], findings=findings))) is None:
        return [{"tried": None}] * len(causes)
    requests = requests_of_a_try(run := knowledge.run)
    if budget.left is not None and requests > budget.left:
        reason = f"No: a try takes {counted(requests, 'request')}, and the budget has {budget.left:,} left."
        return [{"tried": None, "not_tried": reason}] * len(causes)
    print_note(f"Trying: {lesson.title}")
    try:
        with budget.in_force() if requests else nullcontext():
            perform(job := Retrain(run.folder, flags, lesson))
    except BudgetSpent:
        return [{"tried": None, "not_tried": "Not to the end: retries used the budget up."}] * len(causes)
    assert job.result
    diff = diff_runs(run, job.result.run)
    fixed, tried = {old for old, _ in diff.fixed}, {"change": lesson.title} | diff.as_json()
    return [
        {"tried": tried | {"aimed_at": len(cause.findings), "fixed_of_those": len(fixed & {*cause.findings})}}
        for cause in causes
    ]


def _spending_rows(run: ScoredRun, budget: Budget, document: dict[str, Json]) -> list[tuple[str, str]]:
    rows = [] if runs_here(run) else [("Asked", counted(budget.requests, "request"))]
    if (total := document["cost"]["total"]) is not None:
        tries = {
            cause["tried"]["after"]: cause["tried"] for cause in document["root_causes"] if cause.get("tried")
        }
        of_tries = sum(tried["cost"]["after"]["total"] or 0 for tried in tries.values())
        more = f", and {amount(of_tries)} for the tries" if of_tries else ""
        rows.append(("Cost", f"{amount(total)} for this run and its probes{more}"))
    return rows


def _print_explanation(
    console: Console, run: ScoredRun, explanation: Explanation, entries: list[Json]
) -> None:
    """`entries` are the root causes of the JSON, with what their tries gave."""
    if not explanation.failures:
        console.print("No case has a wrong answer, so there is nothing to explain.")
        return
    for root, entry in zip(explanation.root_causes[:MOST_SHOWN], entries, strict=False):
        position, finding = next(iter(root.findings.items()))
        rows = [
            *(("", detail) for detail in root.details),
            ("Example", f"{run.place(position)}  {run.cases[position].text}"),
            *([("", finding.reason)] if finding.reason != f"{root.sentence}." else []),
            ("Remedy", root.remedy),
            ("See", some_places(run, root.positions)),
        ]
        if tried := entry.get("tried"):
            rows += [
                ("Tried", f"{tried['change']}. {tried['verdict']}"),
                (
                    "",
                    f"Once taught, {tried['fixed_of_those']:,} of these {tried['aimed_at']:,} pass.",
                ),
                ("", f"mtt diff {shown_path(run.folder)} {shown_path(Path(tried['after']))}"),
            ]
        if reason := entry.get("not_tried"):
            rows.append(("Tried", reason))
        count = Text(counted(len(root.findings), *run.rules.mode.nouns), f"bold {BAD}")
        console.print(Text.assemble(count, "  ", plain(root.sentence, "bold"), (f"  {root.evidence}", QUIET)))
        print_rows(console, [(Text(f"  {label:<7}", QUIET), plain(text)) for label, text in rows])
        console.print()
    print_more(console, len(explanation.root_causes) - MOST_SHOWN, "see them with `mtt report --by root`")
    proven, likely = (
        sum(len(root.findings) for root in explanation.root_causes if root.evidence == each)
        for each in ("proven", "likely")
    )
    console.print(
        f"{counted(explanation.failures, 'failure')}: {proven:,} with a proven root cause, {likely:,} with a"
        f" likely one, {explanation.failures - proven - likely:,} not explained"
        f" ({counted(explanation.probes, 'probe')})."
    )
    print_caveats(console, explanation.caveats)
