"""Settles every choice that the user left open."""

from pathlib import Path

from mtt_tui.config.options import RunOptions
from mtt_tui.config.spec import EngineSpec, RunSpec, ScoringOptions
from mtt_tui.formats.audio_folder import default_audio_folder
from mtt_tui.formats.decoding import read_text
from mtt_tui.model.answers import Mode
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError


def resolve(options: RunOptions, truth: Dataset) -> RunSpec:
    mode = options.mode or Mode.NLU
    adjmap = options.adjmap or _beside(truth.path, "mappings.adjmap")
    return RunSpec(
        truth=truth.path.absolute(),
        mode=mode,
        nlu=_nlu_engine(options) if mode.uses_nlu else None,
        asr=_engine(options.asr_engine) if mode.uses_asr else None,
        scoring=ScoringOptions(
            strict=bool(options.strict),
            cer=bool(options.cer),
            language=options.language or truth.language,
            adjmap=read_text(adjmap).text if adjmap else "",
        ),
        excluded_only=bool(options.excluded_only),
        train=_absolute(options.train or default_training(truth)),
        audio=audio_folder(options, truth).absolute() if mode.uses_asr else None,
        adjmap=_absolute(adjmap),
        channel=options.channel,
        concurrency=options.concurrency,
        limit=options.limit,
        blame=options.blame is not False,
    )


def default_training(truth: Dataset) -> Path | None:
    return truth.path if truth.format == "trsx" else _beside(truth.path, "project.trsx")


def audio_folder(options: RunOptions, truth: Dataset) -> Path:
    return options.audio or default_audio_folder(truth.path, (c.audio for c in truth.cases if c.audio))


def _nlu_engine(options: RunOptions) -> EngineSpec:
    if options.train and options.model:
        raise InputError("--train and --model both say which model to test. Give one of them.")
    engine = _engine(options.nlu_engine)
    return EngineSpec(engine.kind, str(options.model.absolute())) if options.model else engine


def _engine(flag: str | None) -> EngineSpec:
    kind, _, target = (flag or "local").partition("=")
    return EngineSpec(kind, target or None)


def _beside(truth: Path, name: str) -> Path | None:
    path = truth.parent / name
    return path if path.is_file() else None


def _absolute(path: Path | None) -> Path | None:
    return path and path.absolute()
