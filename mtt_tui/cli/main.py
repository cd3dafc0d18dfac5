"""The `mtt` command: picks a command's module, runs it, and turns errors into messages."""

import argparse
import os
import sys
from importlib import import_module

from mtt_tui.version import __version__

# Only the chosen command's module is imported, which keeps `mtt --help` quick.
JOBS = {
    "start": {
        "demo": "open the app on a scratch copy of the bundled sample",
        "check": "read and lint a file, without asking an engine",
        "ask": "ask the engine one sentence",
    },
    "test a model": {
        "run": "run a truth file without the app",
        "test": "test a Rasa bot with Rasa's flags: its nlu, its core, or live (e2e)",
        "resume": "finish a run, or ask again about some of its cases",
    },
    "see why it fails": {
        "open": "show a stored run in the app",
        "report": "write a run's reports again; show its causes, tables or cases",
        "explain": "find the root causes of a run's failures, and try their remedies",
    },
    "make it better": {
        "improve": "try changes on cases that they never saw, rank them, and save one",
        "diff": "compare two runs or Rasa results: what was fixed, and what broke",
        "train": "train a bot with Rasa, or its nlu or core with the baseline",
    },
    "prepare data and your shell": {
        "draft": "label a log or recordings, and find their topics",
        "convert": "turn any truth or training file into a TSV, Rasa YAML or TRSX",
        "data": "validate a Rasa project, or split NLU data for training and testing",
        "completion": "print the completion script for a shell",
    },
}
COMMANDS = {name: summary for commands in JOBS.values() for name, summary in commands.items()}

INTERRUPTED = 130


class _FirstParser(argparse.ArgumentParser):
    def format_help(self) -> str:
        """The commands alone: the options are those of `mtt run`."""
        more = "`mtt COMMAND --help` has its options. See also: mtt --version"
        return f"{self.format_usage()}\n{self.description}\n\n{more}\n"


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and arguments[0] in COMMANDS:
        name = arguments[0]
        parser = argparse.ArgumentParser(prog=f"mtt {name}", description=_sentence(COMMANDS[name]))
        return run_command(name, parser, arguments[1:])
    listed = (
        f"\n\n{job}:" + "".join(f"\n  {name:<10} {summary}" for name, summary in commands.items())
        for job, commands in JOBS.items()
    )
    parser = _FirstParser(
        prog="mtt",
        usage="mtt [TRUTH] [options of mtt run]\n       mtt COMMAND ...",
        description="Test speech and language-understanding models against a truth file.\n"
        "With no command, mtt opens the app; with no terminal, it does a plain run." + "".join(listed),
    )
    parser.add_argument("--version", action="version", version=f"mtt {__version__}")
    if arguments and (meant := _mistyped_command(arguments[0])):
        parser.error(f"{arguments[0]!r} is neither a command nor a file. Did you mean `mtt {meant}`?")
    return run_command("app", parser, arguments)


def run_command(name: str, parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Run the module `name`, which has `add_arguments(parser)` and `execute(args) -> exit status`.

    It may have a `parse_arguments(parser, arguments)` of its own.
    """
    command = import_module(f"mtt_tui.cli.{name}")
    command.add_arguments(parser)
    args = getattr(command, "parse_arguments", argparse.ArgumentParser.parse_args)(parser, arguments)

    from mtt_tui.cli.output import VERBOSE, print_error
    from mtt_tui.formats.reading import read_as
    from mtt_tui.model.errors import MttError, os_error_words

    VERBOSE.set("verbose" in args)
    try:
        with read_as(args):
            status: int = command.execute(args)
        sys.stdout.flush()
    except MttError as error:
        print_error(str(error))
        return error.exit_status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader left (`| head`); without this Python complains again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        print_error(os_error_words(error))
        return 2
    return status


def _mistyped_command(word: str) -> str | None:
    # Anything but a bare word is a flag, or was meant as a path.
    if not word.isalpha():
        return None
    from difflib import get_close_matches
    from pathlib import Path

    near = get_close_matches(word.lower(), COMMANDS, n=1, cutoff=0.65)
    return near[0] if near and not Path(word).exists() else None


def _sentence(summary: str) -> str:
    return f"{summary[0].upper()}{summary[1:]}."
