"""`mtt run` with several `--degrade` conditions: a run for each, and one table."""

import argparse
import shlex
from dataclasses import replace

from rich.table import Table

from mtt_tui.cli.console import print_caveats, print_table, result_console
from mtt_tui.cli.output import print_json, print_note
from mtt_tui.cli.plain_run import perform, suggest_resuming
from mtt_tui.cli.summary import print_gates
from mtt_tui.cli.verbose import listener_for
from mtt_tui.config.options import RunOptions
from mtt_tui.model.errors import InputError
from mtt_tui.reports.headline import caveats, rates
from mtt_tui.reports.overview import Findings
from mtt_tui.reports.styled import QUIET, plain
from mtt_tui.text.display import shown_path
from mtt_tui.workflows.gates import exit_status
from mtt_tui.workflows.plan import refuse_taken_folder
from mtt_tui.workflows.run import NewRun

FORMAT = 1


def run_conditions(options: RunOptions, conditions: list[str], args: argparse.Namespace) -> int:
    """The exit status is the worst of the runs'."""
    if args.detach:
        raise InputError("--detach follows one run. Give one --degrade, or leave out --detach.")
    outs = {condition: options.out and options.out / condition for condition in conditions}
    for folder in filter(None, outs.values()):
        refuse_taken_folder(folder)
    results: dict[str, Findings] = {}
    for condition, out in outs.items():
        print_note(f"Condition {len(results) + 1} of {len(outs)}: {condition}")
        perform(job := NewRun(replace(options, degrade=(condition,), out=out)), listener_for(args))
        assert job.result
        results[condition] = job.result
        suggest_resuming(job.result)
    if args.json:
        rows = [{"condition": condition, **found.overview} for condition, found in results.items()]
        print_json({"format": FORMAT, "conditions": rows})
    else:
        _print_conditions(results)
    return max(exit_status(found.overview) for found in results.values())


def _print_conditions(results: dict[str, Findings]) -> None:
    console, first = result_console(), next(iter(results.values()))
    table = Table("condition", box=None, pad_edge=False, header_style=QUIET)
    for name, _ in rates(first.overview):
        table.add_column(name, justify="right", no_wrap=True)
    for condition, found in results.items():
        table.add_row(condition, *(rate for _, rate in rates(found.overview)))
    spec = first.run.record.spec
    console.print(plain(f"{spec.truth.name} · {spec.mode.title_text}", "bold"))
    print_table(console, table)
    own = {condition: caveats(found.overview) for condition, found in results.items()}
    shared = [note for note in next(iter(own.values())) if all(note in notes for notes in own.values())]
    print_caveats(console, shared)
    for condition, found in results.items():
        console.print(
            plain(f"{condition}: mtt open {shlex.quote(shown_path(found.run.folder))}", QUIET), soft_wrap=True
        )
        print_caveats(
            console, [note for note in own[condition] if note not in shared and condition not in note]
        )
        print_gates(console, found)
