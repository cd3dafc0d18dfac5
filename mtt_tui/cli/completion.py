"""`mtt completion SHELL`: a static script, so that pressing Tab never starts Python."""

import argparse
from collections.abc import Mapping
from importlib import import_module

from mtt_tui.cli.main import COMMANDS

_FILES = {"FILE", "PATH", "TRUTH", "RUN", "A", "B", "OUT"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = 'For example, in ~/.bashrc: eval "$(mtt completion bash)"'
    parser.add_argument("shell", choices=["bash", "zsh", "fish"])


def execute(args: argparse.Namespace) -> int:
    import shtab

    parser = _whole_parser()
    _mark_paths(parser, dict.fromkeys(_FILES, shtab.FILE) | {"DIR": shtab.DIRECTORY})
    print(shtab.complete(parser, args.shell))
    return 0


def _whole_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="mtt")
    parser.add_argument("--version", action="store_true", help="show the version")
    commands = parser.add_subparsers()
    for name, summary in COMMANDS.items():
        import_module(f"mtt_tui.cli.{name}").add_arguments(commands.add_parser(name, help=summary))
    return parser


def _mark_paths(parser: argparse.ArgumentParser, by_metavar: Mapping[str, object]) -> None:
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                _mark_paths(command, by_metavar)
        elif action.metavar in by_metavar:
            vars(action)["complete"] = by_metavar[str(action.metavar)]
