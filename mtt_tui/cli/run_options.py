"""The flags that describe a run, shared by every command that starts one."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mtt_tui.config.options import RunOptions


PATH_OPTIONS = {"truth", "train", "model", "audio", "adjmap", "out"}


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def add_run_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what to test").add_argument
    add("--mode", choices=["nlu", "asr+nlu", "asr"], type=str.lower, help="default: nlu")
    add(
        "-eo",
        "--excluded-utts-only",
        dest="excluded_only",
        action="store_true",
        default=None,
        help='only TRSX samples with excluded="true"',
    )
    add("--audio", metavar="DIR", help="default: audio/ beside the truth file, or its own folder")
    add("--channel", metavar="N", type=positive, help="the channel of stereo clips, from 1")
    add("--language", metavar="CODE", help="default: the project's language, else English")
    add("--limit", metavar="N", type=positive, help="only the first N cases, for a trial")
    add_engine_options(parser)
    add_scoring_options(parser)
    add = parser.add_argument_group("results").add_argument
    add("--out", metavar="DIR", help="the run's folder (default: a new one under .mtt/runs)")
    add("--json", action="store_true", help="print the summary alone, as JSON")


def add_engine_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("engines").add_argument
    add("--nlu-engine", metavar="NAME[=TARGET]", help="default: local, the built-in baseline")
    add("--asr-engine", metavar="NAME[=TARGET]", help="default: local[=MODEL], Whisper base")
    add("--train", metavar="FILE", help="what the local engines learn from (default: project.trsx)")
    add("-m", "--model", metavar="FILE", help="a model made by `mtt train nlu`")
    add("--concurrency", metavar="N", type=positive, help="requests under way at once")


def add_scoring_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("scoring").add_argument
    add("--adjmap", metavar="FILE", help="default: mappings.adjmap beside the truth file")
    add("--strict", action="store_true", default=None, help="let case, punctuation and number words count")
    add("--cer", action="store_true", default=None, help="count character errors, not word errors")
    add(
        "--no-blame",
        dest="blame",
        action="store_false",
        default=None,
        help="in ASR+NLU, do not also ask NLU on the true transcription",
    )


def run_options(args: argparse.Namespace) -> "RunOptions":
    from dataclasses import fields
    from pathlib import Path

    from mtt_tui.config.options import RunOptions
    from mtt_tui.model.answers import Mode

    given = {f.name: value for f in fields(RunOptions) if (value := getattr(args, f.name, None)) is not None}
    for name in given.keys() & PATH_OPTIONS:
        given[name] = Path(given[name])
    if "mode" in given:
        given["mode"] = Mode(given["mode"])
    return RunOptions(**given)
