"""`mtt run`: a run without the app."""

import argparse

from mtt_tui.cli.run_options import add_run_options, run_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("truth", metavar="TRUTH", help="a truth TSV, a TRSX, Rasa NLU data, or stories")
    add_run_options(parser)
    parser.add_argument(
        "--show-prompt",
        nargs="?",
        const="",
        metavar="TEXT",
        help="do not run: print what the llm engine would send for this text (default: the first case)",
    )


def execute(args: argparse.Namespace) -> int:
    from mtt_tui.cli.conditions import run_conditions
    from mtt_tui.cli.plain_run import run_job
    from mtt_tui.formats.audio.degrading import conditions_in
    from mtt_tui.workflows.run import NewRun

    options = run_options(args)
    # Plain `mtt` and `mtt demo` come here too, without that flag.
    if getattr(args, "show_prompt", None) is not None:
        from mtt_tui.cli.show_prompt import show_prompt

        return show_prompt(options, args.show_prompt, as_json=args.json)
    if len(conditions := conditions_in(options.degrade)) > 1:
        return run_conditions(options, conditions, args)
    return run_job(NewRun(options), args)
