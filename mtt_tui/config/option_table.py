"""Every run option, once. The flags, `[run]` in `mtt.toml`, the API's keywords and storing follow from this.

It imports next to nothing, since `mtt --help` reads it.
"""

import os
from argparse import BooleanOptionalAction
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple


class Kind(NamedTuple):
    wanted: str
    """Ends the sentence "It must be ..."."""
    accepts: Callable[[Any], bool]
    from_text: Callable[[str], Any] = str
    argument: Mapping[str, Any] = {}
    """What argparse needs beyond that."""


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_encoding(name: object) -> bool:
    try:
        return isinstance(name, str) and bool("a".encode(name))
    except (LookupError, ValueError):
        return False


_MODES = ["nlu", "asr+nlu", "asr"]
_NORMALISERS = ["mtt", "whisper"]
TEXT = Kind("text in quotes", lambda value: isinstance(value, str))
PATH = Kind("a path in quotes", lambda value: isinstance(value, str | os.PathLike))
LIST = Kind(
    "text in quotes, or a list of such", lambda v: all(map(PATH.accepts, v)), str, {"action": "append"}
)
PATHS = Kind("a list of paths in quotes", LIST.accepts)
SWITCH = Kind("true or false", lambda value: isinstance(value, bool), str, {"action": "store_true"})
COUNT = Kind("a whole number from 1 up", lambda value: type(value) is int and value >= 1, int)
WHOLE = Kind("a whole number from 0 up", lambda value: type(value) is int and value >= 0, int)
AMOUNT = Kind("a number above 0", lambda value: _is_number(value) and 0 < value < float("inf"), float)
SHARE = Kind("a number from 0 to 1", lambda value: _is_number(value) and 0 <= value <= 1, float)
MODE = Kind('"nlu", "asr+nlu" or "asr"', lambda v: str(v).lower() in _MODES, str.lower, {"choices": _MODES})
NORMALISER = Kind('"mtt" or "whisper"', lambda v: v in _NORMALISERS, str, {"choices": _NORMALISERS})
ENCODING = Kind("the name of an encoding, such as cp1250", _is_encoding)


class Option(NamedTuple):
    name: str
    """Its field of `RunOptions`, its key in `mtt.toml` and its keyword in the API."""
    usage: str
    """Its flags, then what they take: `-m --model FILE`. Empty if it has no flag."""
    kind: Kind
    help: str = ""
    argument: Mapping[str, Any] = {}
    in_file: bool = True
    setting_of: str = ""
    """The engine that gets it as a setting, as `ROLE.KIND`; `*` for all."""
    secret: bool = False
    """Whether it may hold one, which is then not stored."""
    remembered: bool = False
    """By the app, for each truth file."""
    early: bool = False
    """Whether it is needed before the truth is read. A run stores the file's value as if it were a flag."""

    @property
    def flags(self) -> list[str]:
        return [word for word in self.usage.split() if word.startswith("-")]


# One entry to a line or two, as a table is read.
# fmt: off
GROUPS: dict[str, list[Option]] = {
    "cases": [
        Option("excluded_only", "-eo --excluded-utts-only", SWITCH, "only the samples held out of training",
               remembered=True),
        Option("limit", "--limit N", COUNT, "only the first N cases, for a trial"),
        Option("language", "--language CODE", TEXT, "default: the project's language, else English",
               remembered=True),
    ],
    "what to test": [
        Option("mode", "--mode", MODE, "default: nlu", remembered=True),
        Option("audio", "--audio DIR", PATH, "default: audio/ beside the truth file, or its own folder",
               remembered=True),
        Option("channel", "--channel N", COUNT, "the channel of stereo clips, from 1", remembered=True),
        Option("speak", "--speak PROGRAM", TEXT, "make the clips from the text: espeak-ng[=VOICE],"
               " piper=VOICE.onnx, or a command that reads text and writes {out}", secret=True,
               remembered=True),
        Option("degrade", "--degrade CONDITION", LIST,
               "phone, noise=DB or none; repeat it for a run of each", in_file=False),
        Option("scheduler", "--scheduler ADDRESS", TEXT, "recognise speech on this Dask cluster",
               setting_of="asr.local"),
        Option("e2e", "--e2e", SWITCH, "in stories, check NLU too (default: if they have text)",
               {"action": BooleanOptionalAction}),
        Option("domain", "--domain FILE", PATH,
               "in stories, the built-in baseline's domain (default: its project's)"),
    ],
    "input files": [
        Option("encoding", "--encoding NAME", ENCODING, "of files that are not Unicode (default: cp1252)",
               early=True),
        Option("columns", "--columns ROLE=NAME,...", TEXT, "of a table or JSON lines, where mtt does not know"
               " them: text=query,intent=topic", early=True, remembered=True),
    ],
    "engines": [
        Option("nlu_engine", "--nlu-engine NAME[=TARGET]", TEXT, "local (the built-in baseline), rasa=URL,"
               " mix, llm=URL, http=URL, MODULE:FUNCTION, or a name from mtt.toml", secret=True,
               remembered=True),
        Option("asr_engine", "--asr-engine NAME[=TARGET]", TEXT,
               "local[=MODEL] (Whisper), openai=URL, mix, or a name from mtt.toml",
               secret=True, remembered=True),
        Option("train", "--train FILE", PATH, "training data; repeatable (default: the project's)",
               {"action": "append"}, remembered=True),
        Option("model", "-m --model FILE", PATH, "a Rasa archive, a model from `mtt train`, or a folder",
               setting_of="nlu.rasa", remembered=True),
        Option("config", "-c --config FILE", PATH, "the Mix Testing Tool's config.json, or an mtt.toml",
               in_file=False),
        Option("rasa", "--rasa PATH", PATH, "the Rasa that serves an archive (default: rasa on PATH)",
               setting_of="nlu.rasa"),
        Option("adapt_speakers", "--adapt-speakers", SWITCH, "let Mix adapt stored speaker profiles",
               setting_of="asr.mix"),
    ],
    "requests": [
        Option("concurrency", "--concurrency N", COUNT, "requests under way at once", setting_of="*"),
        Option("rate_limit", "--rate-limit N", AMOUNT, "most requests a second", setting_of="*"),
        Option("timeout", "--timeout SECONDS", AMOUNT, "for one answer (default: 20)", setting_of="*"),
        Option("retries", "--retries N", WHOLE, "further tries after a passing fault (default: 6)",
               setting_of="*"),
        Option("ca_file", "--ca-file FILE", PATH, "a PEM file of further certificates to trust",
               setting_of="*"),
        Option("proxy", "--proxy URL", TEXT, "default: HTTPS_PROXY and its kin", setting_of="*", secret=True),
    ],
    "scoring": [
        Option("adjmap", "--adjmap FILE", PATH, "default: mappings.adjmap beside the truth file"),
        Option("strict", "--strict", SWITCH, "let case, punctuation and number words count"),
        Option("normaliser", "--normaliser", NORMALISER, "of transcripts; whisper is that of published WERs"),
        Option("cer", "--cer", SWITCH, "count character errors, not word errors"),
        Option("threshold", "--threshold P", SHARE, "an intent less confident than this is rejected",
               remembered=True),
        Option("reject_intent", "--reject-intent NAME", TEXT,
               "what a rejected intent counts as (default: NO_INTENT)", setting_of="nlu.llm"),
        Option("ignore_entities", "--ignore-entity NAME", LIST, "leave it, or '*', unscored; repeatable"),
        Option("intents_only", "--intents-only", SWITCH, "score no entities, as for a plain classifier",
               setting_of="nlu.llm"),
        Option("n_best", "--n-best N", WHOLE, "pass if any of the first N readings is right (default N: all)",
               {"nargs": "?", "const": 0}),
        Option("blame", "--no-blame", SWITCH, "in ASR+NLU, do not also ask NLU on the true transcription",
               {"action": "store_false"}),
    ],
    "probes": [
        Option("explain", "--explain", SWITCH, "probe the failures for their root causes", early=True),
        Option("perturb", "--perturb", SWITCH, "change the cases that pass, to see which survive",
               early=True),
        Option("repeat", "--repeat N", COUNT, "ask N times, to see how often the answer changes", early=True),
        Option("budget", "--budget N", COUNT, "the most requests for these", early=True),
    ],
    "gates": [
        Option("fail_under", "--fail-under METRIC=VALUE", LIST, "such as pass_rate=0.9 or entities.f1=85%%",
               early=True),
        Option("fail_over", "--fail-over METRIC=VALUE", LIST, "such as word_error_rate=0.1", early=True),
        Option("baseline", "--baseline RUN", LIST,
               "fail if a case that passed there fails, unless marked as known", early=True),
        Option("fail_if_worse", "--fail-if-worse RUN", LIST, "fail only on a loss that is unlikely by chance",
               early=True),
    ],
    "results": [
        Option("out", "--out DIR", PATH, "the run's folder (default: a new one under .mtt/runs)",
               in_file=False),
        Option("embed_audio", "--embed-audio MB", AMOUNT,
               "put the failed clips in report.html, up to this size (default MB: 10)",
               {"nargs": "?", "const": 10.0}, in_file=False),
    ],
    "without a flag": [
        Option("truth", "", PATH, in_file=False),
        Option("project", "", PATH, in_file=False),
        Option("more_train", "", PATHS, in_file=False, remembered=True),
        Option("baseline_stands_in", "", SWITCH, in_file=False),
        Option("use_asr_results", "", SWITCH),
        Option("rasa_view", "", SWITCH, early=True),
    ],
}
# fmt: on
OPTIONS = {option.name: option for group in GROUPS.values() for option in group}
