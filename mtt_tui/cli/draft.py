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
from mtt_tui.formats.archives import ZIP_MARK
from mtt_tui.formats.decoding import decode
from mtt_tui.formats.files import read_bytes
from mtt_tui.model.cases import REVIEW
from mtt_tui.model.errors import EngineError, InputError
from mtt_tui.text.display import counted, shown_path, visible
from mtt_tui.workflows.draft import DraftTruth
from mtt_tui.workflows.review import NOT_A_DRAFT, OpenDraft

FORMAT = 1
MOST_TOPICS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "source", metavar="SOURCE", type=Path, help="a folder of clips, a list, a table, or a draft to review"
    )
    add("-o", "--output", metavar="FILE", type=Path, help="the truth TSV to write")
    add("--force", action="store_true", help="replace it if it exists")
    add("--no-review", action="store_true", help="write it, and do not open the app")
    add("--json", action="store_true", help="as --no-review, and print the counts as JSON")
    add(
        "--against", metavar="ENGINE", help="a second NLU engine or a model, to review only their differences"
    )
    add("--embeddings", action="store_true", help="find the topics with MiniLM, which is slower and better")
    for name in ("language", "audio", "channel", "reject_intent", "vocabulary"):
        add_option(parser, OPTIONS[name])
    add_option(parser, OPTIONS["mode"], help="asr proposes transcriptions alone")
    add_engine_options(parser)


def execute(args: argparse.Namespace) -> int:
    options, reviews = run_options(args), has_terminal() and not (args.no_review or args.json)
    if not args.output:
        if not _is_draft(args.source):
            raise InputError(NOT_A_DRAFT, args.source)
        if reviews:
            return _review(replace(options, truth=args.source))
        if not (args.no_review or args.json):
            raise InputError("a review needs a terminal. Over ssh, use ssh -t.", args.source)
        draft = OpenDraft(replace(options, truth=args.source)).for_review()
        if args.json:
            print_json({"format": FORMAT, "file": str(args.source), **draft.as_json()})
        else:
            _print_findings(draft)
        return 0
    job = DraftTruth(
        args.source,
        args.output,
        options,
        overwrite=args.force,
        against=args.against,
        embeddings=args.embeddings,
    )
    perform(job)
    proposed = sum(row.is_proposed for row in job.rows)
    left_out, options = (
        sum(p.level == "error" for p in job.problems),
        replace(options, truth=args.output, audio=None),
    )
    if reviews and proposed:
        return _review(replace(options, columns=None))
    draft = OpenDraft(replace(options, columns=None))
    if args.json:
        counts = {
            "rows": len(job.rows),
            "proposed": proposed,
            "left_out": left_out,
            "unanswered": job.unanswered,
        }
        print_json({"format": FORMAT, "file": str(args.output), **counts, **draft.as_json()})
    else:
        hint = f" Confirm them with: mtt draft {shlex.quote(shown_path(args.output))}" if proposed else ""
        print(
            visible(f"{args.output}: {counted(len(job.rows), 'row')}, {proposed:,} of them proposed.{hint}")
        )
        _print_findings(draft)
    return EngineError.exit_status if job.unanswered else InputError.exit_status if left_out else 0


def _print_findings(draft: OpenDraft) -> None:
    if draft.compared:
        print(f"The two engines differ on {counted(len(set(draft.differences)), 'line')}.")
    if draft.differences and any(draft.comparison()[:3]):
        print(*map(visible, draft.comparison_words().splitlines()))
    if draft.estimate():
        print(*draft.estimate_words().splitlines())
    if new := [topic for topic in draft.topics if topic.is_new]:
        print(f"Of {counted(len(draft.topics), 'topic')}, training has nothing like {len(new):,}:")
        for topic in new[:MOST_TOPICS]:
            print(visible(f"{topic.said:>7,}  {topic.name}"))


def _is_draft(path: Path) -> bool:
    """Without reading it through, since a large one is read again at once."""
    data = read_bytes(path) if not path.is_dir() else b""
    return bool(data) and not data.startswith(ZIP_MARK) and REVIEW in decode(data, path).text.lower()


def _review(options: RunOptions) -> int:
    from mtt_tui.ui.app import MttApp

    return MttApp(options, reviews=True).run_to_exit()
