"""Every run option, declared once.

Its flag, its key in `mtt.toml`, its API keyword, its field in the app and how it is stored all follow from
the declaration. This imports little, since `mtt --help` reads it.
"""

import os
from argparse import BooleanOptionalAction
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from mtt_tui.model.errors import InputError
from mtt_tui.model.modes import Mode
from mtt_tui.text.secrets import redact, register_url_secrets

T = TypeVar("T")


class ValueType(NamedTuple):
    """What an option takes."""

    wanted: str
    """Ends the sentence "It must be ..."."""
    accepts: Callable[[Any], bool]
    from_text: Callable[[str], Any] = str
    argument: Mapping[str, Any] = {}
    """What argparse needs beyond that."""

    @property
    def setting_type(self) -> type:
        """Its type as an engine's setting."""
        return bool if self is SWITCH else self.from_text if isinstance(self.from_text, type) else str


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_encoding(name: object) -> bool:
    try:
        return isinstance(name, str) and bool("a".encode(name))
    except (LookupError, ValueError):
        return False


_MODES = ["nlu", "asr+nlu", "asr"]
_NORMALISERS = ["mtt", "whisper"]
TEXT = ValueType("text in quotes", lambda value: isinstance(value, str))
PATH = ValueType("a path in quotes", lambda value: isinstance(value, str | os.PathLike))
LIST = ValueType(
    "text in quotes, or a list of such", lambda v: all(map(PATH.accepts, v)), str, {"action": "append"}
)
PATHS = ValueType("a list of paths in quotes", LIST.accepts)
SWITCH = ValueType("true or false", lambda value: isinstance(value, bool), str, {"action": "store_true"})
COUNT = ValueType("a whole number from 1 up", lambda value: type(value) is int and value >= 1, int)
WHOLE = ValueType("a whole number from 0 up", lambda value: type(value) is int and value >= 0, int)
AMOUNT = ValueType("a number above 0", lambda value: _is_number(value) and 0 < value < float("inf"), float)
SHARE = ValueType("a number from 0 to 1", lambda value: _is_number(value) and 0 <= value <= 1, float)
MODE = ValueType(
    '"nlu", "asr+nlu" or "asr"', lambda v: str(v).lower() in _MODES, str.lower, {"choices": _MODES}
)
NORMALISER = ValueType('"mtt" or "whisper"', lambda v: v in _NORMALISERS, str, {"choices": _NORMALISERS})
ENCODING = ValueType("the name of an encoding, such as cp1250", _is_encoding)


class Option(NamedTuple):
    group: str
    """Its heading in `--help`."""
    usage: str
    """Its flags, then what they take: `-m --model FILE`. Empty if it has no flag."""
    kind: ValueType
    help: str = ""
    argument: Mapping[str, Any] = {}
    """Further keywords for argparse."""
    in_file: bool = True
    """Whether `mtt.toml` may give it."""
    in_app: tuple[str, str] | None = None
    """The hint and the placeholder of its field in the app's settings, if it has one."""
    setting_of: str = ""
    """The engine that gets it as a setting, as `ROLE.KIND`; `*` for all."""
    secret: bool = False
    """Whether it may hold a secret, which is then not stored."""
    needs_trust: bool = False
    """Whether it names code, a program or a server, and so is not taken from a stranger's run."""
    remembered: bool = False
    """Whether the app keeps it for each truth file."""
    early: bool = False
    """Whether it is needed before the truth is read. A run stores the file's value as if it were a flag."""
    name: str = ""
    """Its field's name, which is also its key in `mtt.toml` and its keyword in the API."""

    @property
    def flags(self) -> list[str]:
        return [word for word in self.usage.split() if word.startswith("-")]


def option(*declaration: Any, default: Any = None, **more: Any) -> Any:
    """A field that is an option. The other arguments are those of `Option`."""
    return field(default=default, metadata={"option": Option(*declaration, **more)})


# The declarations are laid out as a table is read.
# fmt: off
@dataclass(frozen=True, slots=True)
class ScoringOptions:
    """The options that decide results, as they hold for one run, which stores them all.

    A default is also what a run from before the option had, so it must leave results as they were.
    """

    strict: bool = option(
        "scoring", "--strict", SWITCH, "let case, punctuation and number words count", default=False)
    cer: bool = option("scoring", "--cer", SWITCH, "count character errors, not word errors", default=False)
    language: str | None = None
    """`--language`, else the truth's, else the project's."""
    adjmap: str = ""
    """The adjudication map's text, so that a run can be scored again without the file."""
    threshold: float | None = option(
        "scoring", "--threshold P", SHARE, "an intent less confident than this is rejected", remembered=True,
        in_app=("An intent less confident than this, from 0 to 1, is rejected.", "none"))
    confirm_threshold: float | None = option(
        "scoring", "--confirm-threshold P", SHARE, "the bot asks back under this; it changes no verdict")
    reject_intent: str | None = option(
        "scoring", "--reject-intent NAME", TEXT,
        "the label of out-of-scope rows (default: the data's own, such as out_of_scope)",
        setting_of="nlu.llm", early=True)
    ignore_entities: tuple[str, ...] = option(
        "scoring", "--ignore-entity NAME", LIST, "leave it, or '*', unscored; repeatable", default=())
    n_best: int = option(
        "scoring", "--n-best N", WHOLE, "pass if any of the first N readings is right (default N: all)",
        {"nargs": "?", "const": 0}, default=1)
    normaliser: str = option(
        "scoring", "--normaliser", NORMALISER, "of transcripts; whisper is that of published WERs",
        default="mtt")


def _with_scoring_options(cls: type[T]) -> type[T]:
    """Gives a class the fields of the scoring options, each `None` by default."""
    for each in fields(ScoringOptions):
        if each.metadata:
            cls.__annotations__[each.name] = each.type
            setattr(cls, each.name, field(default=None, metadata=each.metadata))
    return cls


@dataclass(frozen=True, slots=True)
@_with_scoring_options
class RunOptions:
    """What the user asked for, by flags, a config file or the app. `None` leaves it to the defaults."""

    truth: Path | None = option("", "", PATH, in_file=False)

    excluded_only: bool | None = option(
        "cases", "-eo --excluded-utts-only", SWITCH, "only the samples held out of training", remembered=True)
    limit: int | None = option("cases", "--limit N", COUNT, "only the first N cases, for a trial")
    language: str | None = option(
        "cases", "--language CODE", TEXT, "default: the project's language, else English", remembered=True,
        in_app=("A code such as en or fr-CA.", "the project's, else English"))

    mode: Mode | None = option("what to test", "--mode", MODE, "default: nlu", remembered=True)
    audio: Path | None = option(
        "what to test", "--audio DIR", PATH, "default: audio/ beside the truth file, or its own folder",
        remembered=True)
    channel: int | None = option(
        "what to test", "--channel N", COUNT, "the channel of stereo clips, from 1", remembered=True,
        in_app=("Which channel of a stereo clip has the caller, from 1.", "1"))
    speak: str | None = option(
        "what to test", "--speak PROGRAM", TEXT, "make the clips from the text: espeak-ng[=VOICE],"
        " piper=VOICE.onnx, or a command that reads text and writes {out}",
        secret=True, needs_trust=True, remembered=True)
    degrade: tuple[str, ...] | None = option(
        "what to test", "--degrade CONDITION", LIST, "phone, noise=DB or none; repeat it for a run of each",
        in_file=False)
    vocabulary: Path | None = option(
        "what to test", "--vocabulary FILE", PATH, "words that the recogniser should expect, one a line")
    scheduler: str | None = option(
        "what to test", "--scheduler ADDRESS", TEXT, "recognise speech on this Dask cluster",
        setting_of="asr.local", needs_trust=True)
    e2e: bool | None = option(
        "what to test", "--e2e", SWITCH, "in stories, check NLU too (default: if they have text)",
        {"action": BooleanOptionalAction})
    domain: Path | None = option(
        "what to test", "--domain FILE", PATH,
        "in stories, the built-in baseline's domain (default: its project's)")
    endpoints: Path | None = option(
        "what to test", "--endpoints FILE", PATH, "in test_cases, the Rasa file that names the action server",
        setting_of="nlu.rasa", needs_trust=True)

    encoding: str | None = option(
        "input files", "--encoding NAME", ENCODING, "of files that are not Unicode (default: cp1252)",
        early=True)
    columns: str | None = option(
        "input files", "--columns ROLE=NAME,...", TEXT,
        "of a table or JSON lines, where mtt does not know them: text=query,intent=topic",
        early=True, remembered=True)

    nlu_engine: str | None = option(
        "engines", "--nlu-engine NAME[=TARGET]", TEXT, "local (the built-in baseline), rasa=URL, mix,"
        " llm=URL, http=URL, MODULE:FUNCTION, or a name from mtt.toml",
        secret=True, needs_trust=True, remembered=True)
    asr_engine: str | None = option(
        "engines", "--asr-engine NAME[=TARGET]", TEXT,
        "local[=MODEL] (Whisper), openai=URL, mix, or a name from mtt.toml",
        secret=True, needs_trust=True, remembered=True)
    train: Path | None = option(
        "engines", "--train FILE", PATH, "training data; repeatable (default: the project's)",
        {"action": "append"}, remembered=True)
    model: Path | None = option(
        "engines", "-m --model FILE", PATH, "a Rasa archive, a model from `mtt train`, or a folder",
        setting_of="nlu.rasa", needs_trust=True, remembered=True)
    config: Path | None = option(
        "engines", "-c --config FILE", PATH, "the Mix Testing Tool's config.json, or an mtt.toml",
        in_file=False, needs_trust=True)
    rasa: Path | None = option(
        "engines", "--rasa PATH", PATH, "the Rasa that serves an archive (default: rasa on PATH)",
        setting_of="nlu.rasa", needs_trust=True)
    adapt_speakers: bool | None = option(
        "engines", "--adapt-speakers", SWITCH, "let Mix adapt stored speaker profiles",
        setting_of="asr.mix", needs_trust=True)

    concurrency: int | None = option(
        "requests", "--concurrency N", COUNT, "requests under way at once", setting_of="*")
    rate_limit: float | None = option(
        "requests", "--rate-limit N", AMOUNT, "most requests a second", setting_of="*")
    timeout: float | None = option(
        "requests", "--timeout SECONDS", AMOUNT, "for one answer (default: 20)", setting_of="*")
    retries: int | None = option(
        "requests", "--retries N", WHOLE, "further tries after a passing fault (default: 6)", setting_of="*")
    ca_file: Path | None = option(
        "requests", "--ca-file FILE", PATH, "a PEM file of further certificates to trust",
        setting_of="*", needs_trust=True)
    proxy: str | None = option(
        "requests", "--proxy URL", TEXT, "default: HTTPS_PROXY and its kin",
        setting_of="*", secret=True, needs_trust=True)

    adjmap: Path | None = option(
        "scoring", "--adjmap FILE", PATH, "default: mappings.adjmap beside the truth file")
    intents_only: bool | None = option(
        "scoring", "--intents-only", SWITCH, "score no entities, as for a plain classifier",
        setting_of="nlu.llm")
    blame: bool | None = option(
        "scoring", "--no-blame", SWITCH, "in ASR+NLU, do not also ask NLU on the true transcription",
        {"action": "store_false"})

    explain: bool | None = option(
        "probes", "--explain", SWITCH, "probe the failures for their root causes", early=True)
    perturb: bool | None = option(
        "probes", "--perturb", SWITCH, "change the cases that pass, to see which survive", early=True)
    repeat: int | None = option(
        "probes", "--repeat N", COUNT, "ask N times, to see how often the answer changes", early=True)
    budget: int | None = option("probes", "--budget N", COUNT, "the most requests for these", early=True)

    fail_under: tuple[str, ...] | None = option(
        "gates", "--fail-under METRIC=VALUE", LIST, "such as pass_rate=0.9 or entities.f1=85%%", early=True)
    fail_over: tuple[str, ...] | None = option(
        "gates", "--fail-over METRIC=VALUE", LIST, "such as word_error_rate=0.1", early=True)
    baseline: tuple[str, ...] | None = option(
        "gates", "--baseline RUN", LIST, "fail if a case that passed there fails, unless marked as known",
        early=True)
    fail_if_worse: tuple[str, ...] | None = option(
        "gates", "--fail-if-worse RUN", LIST, "fail only on a loss that is unlikely by chance", early=True)

    out: Path | None = option(
        "results", "--out DIR", PATH, "the run's folder (default: a new one under .mtt/runs)", in_file=False)
    embed_audio: float | None = option(
        "results", "--embed-audio MB", AMOUNT,
        "put the failed clips in report.html, up to this size (default MB: 10)",
        {"nargs": "?", "const": 10.0}, in_file=False)

    project: Path | None = option("", "", PATH, in_file=False, needs_trust=True)
    """The `mtt.toml` that was found, so that a resumed run reads the same one."""
    more_train: tuple[Path, ...] | None = option("", "", PATHS, in_file=False, remembered=True)
    """What a repeated `--train` names after its first."""
    baseline_stands_in: bool | None = option("", "", SWITCH, in_file=False)
    """The built-in baseline was taken, unasked, for the model that a Rasa project lacks."""
    use_asr_results: bool | None = option("", "", SWITCH)
    rasa_view: bool | None = option("", "", SWITCH, early=True)
    """Also score the run as Rasa would, under the summary's key `rasa`."""
    # fmt: on

    @property
    def has_gates(self) -> bool:
        return bool(self.fail_under or self.fail_over or self.baseline or self.fail_if_worse)

    @property
    def mode_in_force(self) -> Mode:
        return self.mode or (Mode.ASR_NLU if self.speak or self.degrade else Mode.NLU)

    @property
    def chooses_nlu(self) -> bool:
        return bool(self.nlu_engine or self.train or self.model)

    def for_storing(self) -> "RunOptions":
        """Without secrets, and with paths that hold from any working directory."""
        values = {f.name: getattr(self, f.name) for f in fields(self)}
        for name, option in OPTIONS.items():
            if option.secret:
                register_url_secrets(values[name] or "")
        texts = {name: redact(value) for name, value in values.items() if type(value) is str}
        paths = {name: p.absolute() for name, p in values.items() if isinstance(p, Path) and p.exists()}
        more = {"more_train": self.more_train and [path.absolute() for path in self.more_train]}
        return options_from(values | texts | paths | more)

    def over(self, defaults: "RunOptions") -> "RunOptions":
        """These options, with `defaults` for what they leave open."""
        given = {f.name: value for f in fields(self) if (value := getattr(self, f.name)) is not None}
        return replace(replace(defaults, more_train=None) if self.train else defaults, **given)


OPTIONS: dict[str, Option] = {
    each.name: each.metadata["option"]._replace(name=each.name) for each in fields(RunOptions)
}
PATH_OPTIONS = frozenset(name for name, option in OPTIONS.items() if option.kind is PATH)


def options_of(group: str) -> list[Option]:
    return [option for option in OPTIONS.values() if option.group == group]


def options_from(values: Mapping[str, Any]) -> RunOptions:
    """From plain values, as argparse and JSON give them. Other names are passed over."""
    given = {name: values[name] for name in OPTIONS if values.get(name) is not None}
    if isinstance(files := given.get("train"), list | tuple):
        given |= {"train": files[0], "more_train": files[1:]} if files[1:] else {"train": files[0]}
    return RunOptions(**{name: _typed(OPTIONS[name].kind, value) for name, value in given.items()})


def checked_options(values: Mapping[str, Any], where: str = "", file: Path | None = None) -> RunOptions:
    """From values as a person gives them, in a file or to the API. One text stands for a list of one."""
    given = {name: value for name, value in values.items() if value is not None}
    for name, value in given.items():
        kind = OPTIONS[name].kind
        given[name] = [value] if kind is LIST and not isinstance(value, list | tuple) else value
        repeated = name == "train" and isinstance(value, list | tuple) and value
        if not (PATHS if repeated else kind).accepts(given[name]):
            raise InputError(f"`{name}`{where} must be {kind.wanted}.", file)
    return options_from(given)


def _typed(kind: ValueType, value: Any) -> Any:
    if kind in (LIST, PATHS):
        return tuple(map(os.fspath if kind is LIST else Path, value))
    return Path(value) if kind is PATH else Mode(value.lower()) if kind is MODE else value
