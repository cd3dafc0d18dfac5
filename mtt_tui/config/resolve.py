"""Settles every choice that the user left open."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from mtt_tui.config.engine_choice import choose_engine
from mtt_tui.config.layers import Layers
from mtt_tui.config.options import RunOptions, ScoringOptions
from mtt_tui.config.rasa_project import project_data, project_language, training_half
from mtt_tui.config.spec import EVERY_ENTITY, RunSpec
from mtt_tui.formats.audio.folder import default_audio_folder
from mtt_tui.formats.decoding import read_text
from mtt_tui.formats.registry import format_of
from mtt_tui.formats.vocabulary import read_vocabulary
from mtt_tui.model.dataset import Dataset, StorySet
from mtt_tui.model.modes import Mode
from mtt_tui.model.stories import UserTurn


def resolve(layers: Layers, truth: Dataset) -> RunSpec:
    options = layers.options
    mode = options.mode_in_force
    nlu = choose_engine("nlu", layers) if mode.uses_nlu else None
    return replace(
        _spec(options, truth.path, truth.language),
        mode=mode,
        nlu=nlu,
        asr=choose_engine("asr", layers) if mode.uses_asr else None,
        train=_absolute(options.train or default_training(truth, options.model)),
        audio=audio_folder(options, truth).absolute() if mode.uses_asr else None,
        phrases=read_vocabulary(options.vocabulary) if options.vocabulary and mode.uses_asr else (),
    )


def resolve_stories(layers: Layers, truth: StorySet) -> RunSpec:
    """The engine that is chosen for NLU stands for the whole bot."""
    has_text = any(
        isinstance(step, UserTurn) and step.text for story in truth.stories for step in story.steps
    )
    options = replace(layers.options, mode=truth.mode, audio=None, excluded_only=None)
    options = replace(options, e2e=False) if truth.mode is Mode.CHAT else options
    spec = _spec(options.over(RunOptions(e2e=has_text)), truth.path, None)
    return replace(spec, nlu=choose_engine("nlu", layers))


def _spec(options: RunOptions, truth: Path, language: str | None) -> RunSpec:
    more = tuple(path.absolute() for path in options.more_train or ()) if options.train else ()
    adjmap = options.adjmap or _beside(truth, "mappings.adjmap")
    options = replace(options, truth=truth, adjmap=adjmap, more_train=more)
    return RunSpec(**_given(options, RunSpec), scoring=scoring_options(options, language, options.adjmap))


def _given(options: RunOptions, record: type) -> dict[str, Any]:
    """An option fills the field of its own name."""
    values = {each.name: getattr(options, each.name, None) for each in fields(record)}
    return {n: v.absolute() if isinstance(v, Path) else v for n, v in values.items() if v not in (None, "")}


def scoring_options(options: RunOptions, language: str | None, adjmap: Path | None) -> ScoringOptions:
    settled: dict[str, Any] = {
        "language": options.language or language or project_language(options.truth),
        "adjmap": read_text(adjmap).text if adjmap else "",
    }
    if options.intents_only:
        settled["ignore_entities"] = (EVERY_ENTITY,)
    return ScoringOptions(**_given(options, ScoringOptions) | settled)


def default_training(truth: Dataset, model: Path | None = None) -> Path | None:
    """What the model is taken to have learned from. `model` is its file, if it has one."""
    if format_of(truth).has_excluded:
        return truth.path
    half, whole = training_half(truth.path), _beside(truth.path, "project.trsx") or project_data(truth.path)
    # A model that is older than the split cannot have learned from its half alone.
    older = half and whole and model and model.is_file() and model.stat().st_mtime < half.stat().st_mtime
    return half if half and not older else whole


def audio_folder(options: RunOptions, truth: Dataset) -> Path:
    return options.audio or default_audio_folder(truth.path, (c.audio for c in truth.cases if c.audio))


def _beside(truth: Path, name: str) -> Path | None:
    path = truth.parent / name
    return path if path.is_file() else None


def _absolute(path: Path | None) -> Path | None:
    return path and path.absolute()
