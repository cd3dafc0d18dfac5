"""`mtt run`: a run without the app."""

import argparse

from mtt_tui.cli.run_options import add_run_options, run_options

_EXAMPLES = """examples:
  mtt run test.csv --train train.csv          on the built-in baseline
  mtt run project.trsx -eo                    on a Mix project's held-out samples
  mtt run test.yml --nlu-engine rasa=http://localhost:5005
  mtt run truth.tsv --mode asr+nlu --audio calls/
  mtt run test.csv --fail-under pass_rate=0.9 --json"""
_MOST_USED = (
    "train",
    "nlu_engine",
    "model",
    "config",
    "excluded_only",
    "mode",
    "audio",
    "fail_under",
    "out",
    "json",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage, parser.formatter_class = "%(prog)s TRUTH [options]", argparse.RawDescriptionHelpFormatter
    parser.description = f"{parser.description}\n\n{_EXAMPLES}"
    first = parser.add_argument_group("most used")
    first.add_argument(
        "truth", metavar="TRUTH", help="a table, a TRSX, or Rasa's NLU data, stories or test cases"
    )
    add_run_options(parser)
    parser.add_argument(
        "--show-prompt",
        nargs="?",
        const="",
        metavar="TEXT",
        help="do not run: print what the llm engine would send for this text (default: the first case)",
    )
    # argparse has no public way to move a flag or a group.
    parser._action_groups.sort(key=lambda group: (group is not first, group.title == "options"))
    for name in _MOST_USED:
        group, flag = next((g, a) for g in parser._action_groups for a in g._group_actions if a.dest == name)
        group._group_actions.remove(flag)
        first._group_actions.append(flag)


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
