"""Settles every choice that the user left open."""

from pathlib import Path

from mtt_tui.config.engine_choice import choose_engine
from mtt_tui.config.layers import Layers
from mtt_tui.config.options import RunOptions
from mtt_tui.config.spec import RunSpec, ScoringOptions
from mtt_tui.formats.audio.folder import default_audio_folder
from mtt_tui.formats.decoding import read_text
from mtt_tui.model.answers import Mode
from mtt_tui.model.dataset import Dataset, StorySet
from mtt_tui.model.stories import UserTurn


def resolve(layers: Layers, truth: Dataset) -> RunSpec:
    options = layers.options
    mode = options.mode or Mode.NLU
    adjmap = options.adjmap or _beside(truth.path, "mappings.adjmap")
    return RunSpec(
        truth=truth.path.absolute(),
        mode=mode,
        nlu=choose_engine("nlu", layers) if mode.uses_nlu else None,
        asr=choose_engine("asr", layers) if mode.uses_asr else None,
        scoring=scoring_options(options, truth.language, adjmap),
        excluded_only=bool(options.excluded_only),
        train=_absolute(options.train or default_training(truth)),
        audio=audio_folder(options, truth).absolute() if mode.uses_asr else None,
        adjmap=_absolute(adjmap),
        channel=options.channel,
        limit=options.limit,
        blame=options.blame is not False,
        use_asr_results=options.use_asr_results is not False,
    )


def resolve_stories(layers: Layers, truth: StorySet) -> RunSpec:
    """The engine that is chosen for NLU stands for the whole bot."""
    options = layers.options
    adjmap = options.adjmap or _beside(truth.path, "mappings.adjmap")
    has_text = any(
        isinstance(step, UserTurn) and step.text for story in truth.stories for step in story.steps
    )
    return RunSpec(
        truth=truth.path.absolute(),
        mode=Mode.STORIES,
        nlu=choose_engine("nlu", layers),
        scoring=scoring_options(options, None, adjmap),
        train=_absolute(options.train),
        adjmap=_absolute(adjmap),
        limit=options.limit,
        e2e=has_text if options.e2e is None else options.e2e,
        domain=_absolute(options.domain),
    )


def scoring_options(options: RunOptions, language: str | None, adjmap: Path | None) -> ScoringOptions:
    return ScoringOptions(
        strict=bool(options.strict),
        cer=bool(options.cer),
        language=options.language or language,
        adjmap=read_text(adjmap).text if adjmap else "",
        threshold=options.threshold,
        reject_intent=options.reject_intent or ScoringOptions().reject_intent,
        ignore_entities=options.ignore_entities or (),
        n_best=1 if options.n_best is None else options.n_best,
    )


def default_training(truth: Dataset) -> Path | None:
    return truth.path if truth.format == "trsx" else _beside(truth.path, "project.trsx")


def audio_folder(options: RunOptions, truth: Dataset) -> Path:
    return options.audio or default_audio_folder(truth.path, (c.audio for c in truth.cases if c.audio))


def _beside(truth: Path, name: str) -> Path | None:
    path = truth.parent / name
    return path if path.is_file() else None


def _absolute(path: Path | None) -> Path | None:
    return path and path.absolute()
