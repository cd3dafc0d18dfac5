"""The flags of the run options, in the groups that the commands share."""

import argparse
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from mtt_tui.config.options import (
    COUNT,
    OPTIONS,
    SHARE,
    SWITCH,
    WHOLE,
    Option,
    RunOptions,
    ValueType,
    options_from,
    options_of,
)

NO_EFFECT = "accepted as in Rasa, and has no effect"
_VERBOSE_HELP = "print the whole summary, with the rules and the latency"
RUN_HELP = "a folder, latest or previous"
LANGUAGE_HELP = OPTIONS["language"].help


def _reader(kind: ValueType) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        with suppress(ValueError):
            value = kind.from_text(text)
            if kind.accepts(value):
                return value
        raise argparse.ArgumentTypeError(f"expected {kind.wanted}, not {text!r}")

    return read


positive, whole, share = map(_reader, (COUNT, WHOLE, SHARE))


def add_option(group: argparse._ActionsContainer, option: Option, **changes: Any) -> None:
    last = option.usage.split()[-1]
    value = {"type": _reader(option.kind), "metavar": None if last in option.flags else last}
    argument = {"dest": option.name, "default": None, "help": option.help, **option.kind.argument}
    argument |= {**({} if option.kind is SWITCH else value), **option.argument, **changes}
    group.add_argument(*option.flags, **argument)


def add_group(
    parser: argparse.ArgumentParser, title: str, about: str | None = None
) -> argparse._ArgumentGroup:
    group = parser.add_argument_group(title, about)
    for option in options_of(title):
        add_option(group, option)
    return group


def add_run_options(parser: argparse.ArgumentParser) -> None:
    add_case_options(add_group(parser, "what to test"))
    add_engine_options(parser)
    add_scoring_options(parser)
    add_group(parser, "probes", "Changed copies of cases, which never enter a score.")
    add_gate_options(parser)
    add_output_options(parser, out=True)


def add_case_options(group: argparse._ArgumentGroup) -> None:
    for option in options_of("cases"):
        add_option(group, option)


def add_engine_options(
    parser: argparse.ArgumentParser, *, config: bool = True, several_models: bool = False
) -> None:
    group = parser.add_argument_group("engines")
    for option in options_of("engines"):
        if option.name == "model" and several_models:
            add_option(group, option, nargs="+", action="extend", help=f"{option.help}; several are compared")
        elif option.name != "config" or config:
            add_option(group, option)
    add_group(parser, "requests")
    add_group(parser, "input files")


def add_scoring_options(parser: argparse.ArgumentParser) -> None:
    add_group(parser, "scoring")


def add_gate_options(parser: argparse.ArgumentParser) -> None:
    add_group(parser, "gates", "They decide the exit status. Each may be repeated.")


def add_output_options(parser: argparse.ArgumentParser, *, out: bool = False) -> None:
    add = (add_group(parser, "results") if out else parser.add_argument_group("results")).add_argument
    add("--detach", action="store_true", help="once started, run on without the terminal")
    add("--json", action="store_true", help="print the summary alone, as JSON")
    add_verbose_option(parser)


def add_verbose_option(parser: argparse.ArgumentParser) -> None:
    if "--verbose" not in parser._option_string_actions:
        parser.add_argument("--verbose", action="store_true", default=argparse.SUPPRESS, help=_VERBOSE_HELP)


def add_message_options(parser: argparse.ArgumentParser) -> None:
    """Rasa takes these after any word of a command, so they have no default to overwrite an earlier one."""
    group = parser.add_argument_group("messages", argument_default=argparse.SUPPRESS)
    group.add_argument(
        "-v", "--verbose", "-vv", "--debug", action="store_true", help=f"{_VERBOSE_HELP}; show the log"
    )
    group.add_argument("--quiet", action="store_true", help="list no steps, and no warnings about the data")
    group.add_argument("--logging-config-file", metavar="FILE", help=NO_EFFECT)


def run_options(args: argparse.Namespace) -> RunOptions:
    return options_from(vars(args))
