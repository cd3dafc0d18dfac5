"""`mtt draft`: a truth file from recordings or unlabelled text, and its review."""

import argparse
import shlex
from dataclasses import replace
from pathlib import Path

from mtt_tui.cli.app import has_terminal
from mtt_tui.cli.output import print_json
from mtt_tui.cli.plain_run import perform
from mtt_tui.cli.run_options import add_engine_options, add_option, run_options
from mtt_tui.config.options import OPTIONS, RunOptions
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.errors import EngineError, InputError
from mtt_tui.text.display import counted, shown_path, visible
from mtt_tui.workflows.draft import DraftTruth

FORMAT = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "source", metavar="SOURCE", type=Path, help="a folder of clips, a list, a table, or a draft to review"
    )
    add("-o", "--output", metavar="FILE", type=Path, help="the truth TSV to write")
    add("--force", action="store_true", help="replace it if it exists")
    add("--no-review", action="store_true", help="write it, and do not open the app")
    add("--json", action="store_true", help="as --no-review, and print the counts as JSON")
    for name in ("language", "audio", "channel"):
        add_option(parser, OPTIONS[name])
    add_option(parser, OPTIONS["mode"], help="asr proposes transcriptions alone")
    add_engine_options(parser)


def execute(args: argparse.Namespace) -> int:
    options, reviews = run_options(args), has_terminal() and not (args.no_review or args.json)
    if not args.output:
        if not _is_draft(args.source):
            raise InputError(
                "no row of this waits for review. To draft from it, add -o truth.tsv.", args.source
            )
        if not reviews:
            raise InputError("a review needs a terminal. Over ssh, use ssh -t.", args.source)
        return _review(replace(options, truth=args.source))
    perform(job := DraftTruth(args.source, args.output, options, overwrite=args.force))
    proposed, left_out = (
        sum(row.is_proposed for row in job.rows),
        sum(p.level == "error" for p in job.problems),
    )
    if args.json:
        counts = {
            "rows": len(job.rows),
            "proposed": proposed,
            "left_out": left_out,
            "unanswered": job.unanswered,
        }
        print_json({"format": FORMAT, "file": str(args.output), **counts})
    else:
        hint = f" Confirm them with: mtt draft {shlex.quote(shown_path(args.output))}" if proposed else ""
        print(
            visible(f"{args.output}: {counted(len(job.rows), 'row')}, {proposed:,} of them proposed.{hint}")
        )
    if reviews and proposed:
        return _review(replace(options, truth=args.output, audio=None))
    return EngineError.exit_status if job.unanswered else InputError.exit_status if left_out else 0


def _is_draft(path: Path) -> bool:
    try:
        return bool(load_dataset(path).proposals)
    except InputError:
        if not path.exists():
            raise
        return False


def _review(options: RunOptions) -> int:
    from mtt_tui.ui.app import MttApp

    return MttApp(options, reviews=True).run_to_exit()
