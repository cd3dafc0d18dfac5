"""The flags that describe a run, shared by every command that starts one."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mtt_tui.config.options import RunOptions

RUN_HELP = "a folder, latest or previous"
LANGUAGE_HELP = "default: the project's language, else English"


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def whole(text: str) -> int:
    return 0 if text == "0" else positive(text)


def above_zero(text: str) -> float:
    if not 0 < _number(text) < float("inf"):
        raise argparse.ArgumentTypeError(f"expected a number above 0, not {text!r}")
    return float(text)


def share(text: str) -> float:
    if not 0 <= _number(text) <= 1:
        raise argparse.ArgumentTypeError(f"expected a number from 0 to 1, not {text!r}")
    return float(text)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return float("nan")


def add_run_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("what to test")
    add_case_options(group)
    add = group.add_argument
    add("--mode", choices=["nlu", "asr+nlu", "asr"], type=str.lower, help="default: nlu")
    add("--audio", metavar="DIR", help="default: audio/ beside the truth file, or its own folder")
    add("--channel", metavar="N", type=positive, help="the channel of stereo clips, from 1")
    add("--scheduler", metavar="ADDRESS", help="recognise speech on this Dask cluster")
    add(
        "--e2e",
        action=argparse.BooleanOptionalAction,
        help="in stories, check NLU too (default: if they have text)",
    )
    add(
        "--domain", metavar="FILE", help="in stories, the built-in baseline's domain (default: its project's)"
    )
    add_engine_options(parser)
    add_scoring_options(parser)
    add_gate_options(parser)
    add_output_options(parser, out=True)


def add_case_options(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "-eo",
        "--excluded-utts-only",
        dest="excluded_only",
        action="store_true",
        default=None,
        help='only TRSX samples with excluded="true"',
    )
    group.add_argument("--limit", metavar="N", type=positive, help="only the first N cases, for a trial")
    group.add_argument("--language", metavar="CODE", help=LANGUAGE_HELP)


def add_message_options(parser: argparse.ArgumentParser) -> None:
    """Rasa takes these after any word of a command, so they have no default to overwrite an earlier one."""
    group = parser.add_argument_group("messages", argument_default=argparse.SUPPRESS)
    group.add_argument(
        "-v", "--verbose", "-vv", "--debug", action="store_true", help="show the log on stderr"
    )
    group.add_argument("--quiet", action="store_true", help="list no steps, and no warnings about the data")


def add_gate_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("gates", "They decide the exit status. Each may be repeated.")
    for flag, metavar, meaning in (
        ("--fail-under", "METRIC=VALUE", "such as pass_rate=0.9 or entities.f1=85%%"),
        ("--fail-over", "METRIC=VALUE", "such as word_error_rate=0.1"),
        ("--baseline", "RUN", "fail if a case that passed there fails, unless marked as known"),
    ):
        group.add_argument(flag, metavar=metavar, action="append", help=meaning)


def add_output_options(parser: argparse.ArgumentParser, *, out: bool = False) -> None:
    add = parser.add_argument_group("results").add_argument
    if out:
        add("--out", metavar="DIR", help="the run's folder (default: a new one under .mtt/runs)")
    add("--detach", action="store_true", help="once started, run on without the terminal")
    add("--json", action="store_true", help="print the summary alone, as JSON")


def add_engine_options(
    parser: argparse.ArgumentParser, *, config: bool = True, several_models: bool = False
) -> None:
    add = parser.add_argument_group("engines").add_argument
    add(
        "--nlu-engine",
        metavar="NAME[=TARGET]",
        help="local (the built-in baseline), rasa=URL, mix, http=URL, or a name from mtt.toml",
    )
    add(
        "--asr-engine",
        metavar="NAME[=TARGET]",
        help="local[=MODEL] (Whisper), openai=URL, mix, or a name from mtt.toml",
    )
    add("--train", metavar="FILE", help="what the local engines learn from (default: project.trsx)")
    model = "a Rasa archive, a model from `mtt train`, or a folder"
    if several_models:
        add(
            "-m", "--model", metavar="FILE", nargs="+", action="extend", help=f"{model}; several are compared"
        )
    else:
        add("-m", "--model", metavar="FILE", help=model)
    if config:
        add("-c", "--config", metavar="FILE", help="the Mix Testing Tool's config.json, or an mtt.toml")
    add("--rasa", metavar="PATH", help="the Rasa that serves an archive (default: rasa on PATH)")
    add("--adapt-speakers", action="store_true", default=None, help="let Mix adapt stored speaker profiles")
    add = parser.add_argument_group("requests").add_argument
    add("--concurrency", metavar="N", type=positive, help="requests under way at once")
    add("--rate-limit", metavar="N", type=above_zero, help="most requests a second")
    add("--timeout", metavar="SECONDS", type=above_zero, help="for one answer (default: 20)")
    add("--retries", metavar="N", type=whole, help="further tries after a passing fault (default: 6)")
    add("--ca-file", metavar="FILE", help="a PEM file of further certificates to trust")
    add("--proxy", metavar="URL", help="default: HTTPS_PROXY and its kin")


def add_scoring_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("scoring").add_argument
    add("--adjmap", metavar="FILE", help="default: mappings.adjmap beside the truth file")
    add("--strict", action="store_true", default=None, help="let case, punctuation and number words count")
    add("--cer", action="store_true", default=None, help="count character errors, not word errors")
    add("--threshold", metavar="P", type=share, help="an intent less confident than this is rejected")
    add("--reject-intent", metavar="NAME", help="what a rejected intent counts as (default: NO_INTENT)")
    add(
        "--ignore-entity",
        metavar="NAME",
        dest="ignore_entities",
        action="append",
        help="leave it unscored; may be repeated",
    )
    add(
        "--n-best",
        metavar="N",
        type=whole,
        nargs="?",
        const=0,
        help="pass if any of the first N readings is right (default N: all)",
    )
    add(
        "--no-blame",
        dest="blame",
        action="store_false",
        default=None,
        help="in ASR+NLU, do not also ask NLU on the true transcription",
    )


def run_options(args: argparse.Namespace) -> "RunOptions":
    from mtt_tui.config.options import options_from

    return options_from(vars(args))
