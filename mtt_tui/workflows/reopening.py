"""Starting the engines of a stored run again, and making sure that they are the ones that answered it."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace

from mtt_tui.config.engine_choice import choose_engine
from mtt_tui.config.layers import Layers, Role, layered
from mtt_tui.config.options import OPTIONS, RunOptions
from mtt_tui.config.spec import EngineSpec, RunSpec
from mtt_tui.engines.base import Engine, EngineInfo
from mtt_tui.engines.registry import abilities_of, nlu_abilities
from mtt_tui.formats.reading import read_as
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import EngineChanged, InputError
from mtt_tui.runs.record import RunRecord
from mtt_tui.text.secrets import MASK, redact, register_url_secrets
from mtt_tui.workflows.engines import Engines, open_engines
from mtt_tui.workflows.job import Listener
from mtt_tui.workflows.plan import load_training
from mtt_tui.workflows.prompting import without_cases
from mtt_tui.workflows.stories import load_training_bot
from mtt_tui.workflows.trust import NOT_TRUSTED, SetUp

_MAY_HOLD_SECRETS = [name for name, option in OPTIONS.items() if option.secret]


def respecified(record: RunRecord, flags: RunOptions, *, speech: bool = True) -> tuple[RunSpec, RunOptions]:
    """The run's spec with its engines set up anew, since their settings and secrets were not stored.

    They are the run's own, whichever a config file would choose today, unless `flags` name others.
    Also gives the options in force. Without `speech`, only NLU is set up.
    """
    set_up = SetUp.of_run(record.spec, record.options)
    spec = record.spec if speech else replace(record.spec, asr=None, voice=None)
    layers = layered(flags.over(_with_own_engines(set_up.safe_options, spec, flags)))
    named = {"nlu": flags.nlu_engine or flags.model, "asr": flags.asr_engine}

    def engine_for(role: Role, own: EngineSpec | None) -> EngineSpec | None:
        if own is None or named[role]:
            return own and choose_engine(role, layers)
        engine = choose_engine(role, layers)
        from_given_file = flags.config and engine.source and engine.source.samefile(flags.config)
        if role in set_up.engines and not (set_up.is_trusted or (from_given_file and not engine.target)):
            flag = "--model" if own.kind == "rasa" and not (own.name or own.target) else f"--{role}-engine"
            raise InputError(
                f"This run {NOT_TRUSTED}, so its {role.upper()} engine is not started unasked:"
                f" {set_up.engines[role]}. If you trust it, name it again with {flag},"
                " or its settings with -c."
            )
        if engine.kind != own.kind:
            now = f"of the kind {engine.kind}" if engine.name else "in no config file"
            raise InputError(
                f'This run asked the {own.kind} engine "{own.title}", which is now {now}.'
                f" Name the run's engine with --{role}-engine, or its settings with -c.",
                engine.source,
            )
        return engine

    nlu, asr = engine_for("nlu", spec.nlu), engine_for("asr", spec.asr)
    if spec.voice and not layers.options.speak:
        raise InputError(f"This run's clips were made by {spec.voice}. Name that program again with --speak.")
    _require_secrets(layers, speech=speech)
    return replace(
        spec,
        nlu=nlu,
        asr=asr,
        train=flags.train or spec.train,
        more_train=(flags.more_train or ()) if flags.train else spec.more_train,
        audio=spec.audio if spec.voice else flags.audio or spec.audio,
    ), layers.options


def _with_own_engines(stored: RunOptions, spec: RunSpec, flags: RunOptions) -> RunOptions:
    """The stored options, naming the engines outright where a config file or a default chose them."""
    stored = replace(stored, mode=spec.mode)
    in_files = layered(flags.over(stored)).options
    stored = replace(stored, asr_engine=_flag_of(spec.asr, in_files.asr_engine))
    if flags.nlu_engine or flags.model:
        return replace(stored, nlu_engine=None, model=None, train=None if flags.model else stored.train)
    is_archive = spec.nlu and spec.nlu.kind == "rasa" and not spec.nlu.target
    return replace(
        stored,
        nlu_engine=_flag_of(spec.nlu, in_files.nlu_engine),
        model=in_files.model if is_archive else None,
    )


def _flag_of(engine: EngineSpec | None, chosen_now: str | None) -> str | None:
    """Today's choice stands in if it differs only in still having its secret."""
    register_url_secrets(chosen_now or "")
    if engine is None:
        return None
    return chosen_now if redact(chosen_now or "") == engine.flag else engine.flag


def _require_secrets(layers: Layers, *, speech: bool) -> None:
    for name in _MAY_HOLD_SECRETS:
        if MASK in (getattr(layers.options, name) or "") and (speech or name != "speak"):
            flag = OPTIONS[name].flags[-1]
            raise InputError(f"This run's {flag} held a secret, which was not stored. Give {flag} again.")


def unstored_secrets(record: RunRecord, flags: RunOptions) -> RunOptions:
    """Those of `flags` that the run was started with, and which it holds only in masked form."""
    masked = flags.for_storing()
    same = [n for n in _MAY_HOLD_SECRETS if MASK in (getattr(masked, n) or "") == getattr(record.options, n)]
    return RunOptions(**{name: getattr(flags, name) for name in same})


@asynccontextmanager
async def reopened(
    record: RunRecord, spec: RunSpec, flags: RunOptions, listener: Listener, cases: Sequence[Case] = ()
) -> AsyncIterator[Engines]:
    """`cases` are the run's, which a prompt must not hold."""
    reads_training = nlu_abilities(spec).reads_training or abilities_of("asr", spec.asr).reads_training
    with read_as(flags.over(record.options)):
        bot = load_training_bot(spec) if spec.mode.uses_bot else None
        training = load_training(spec) if reads_training and not spec.mode.uses_bot else None
    if training and nlu_abilities(spec).is_prompted:
        training = without_cases(spec, training, cases)
    async with open_engines(spec, training, listener.progressed, bot) as engines:
        yield engines


def require_same(role: str, before: EngineInfo | None, engine: Engine, remedy: str) -> None:
    now = engine.info
    if before and (now.model or now.label) != (before.model or before.label):
        raise EngineChanged(
            f"The {role} engine or its model has changed, from {before.full_name} to {now.full_name}."
            f" {remedy}"
        )
