"""What a run takes from the Rasa project around it: `models/`, `data/` and the language of `config.yml`."""

import os
from dataclasses import replace
from pathlib import Path

from mtt_tui.config.folders import newest_file
from mtt_tui.config.layers import layered
from mtt_tui.config.options import RunOptions
from mtt_tui.formats.decoding import read_text
from mtt_tui.formats.rasa.project import find_domain, find_test_stories
from mtt_tui.formats.registry import FORMATS
from mtt_tui.formats.stories.finding import holds_stories
from mtt_tui.formats.syntax.yaml_nodes import compose_yaml, fields, scalar
from mtt_tui.model.errors import InputError
from mtt_tui.model.modes import Mode

DATA = Path("data")
MODELS = Path("models")
RASA_CONFIG = Path("config.yml")
_CONFIG_KEYS = ("language", "pipeline", "policies", "recipe")


def find_rasa_project(truth: Path | None) -> Path | None:
    """The nearest at or above `truth`, else the working directory, if that is one."""
    place = Path(os.path.normpath((truth or Path()).absolute()))
    for folder in (place, *place.parents, Path.cwd()):
        if _is_project(folder):
            return Path(os.path.relpath(folder))
    return None


def _is_project(folder: Path) -> bool:
    has_data, has_domain = (folder / DATA).is_dir(), find_domain(folder)
    if (has_data or has_domain or (folder / MODELS).is_dir()) and _rasa_config(folder):
        return True
    # Many a home folder has `data/` and `models/`, so those count only where the user stands.
    return bool(
        (has_domain or (has_data and folder == Path.cwd())) and newest_file(folder / MODELS, "*.tar.gz")
    )


def project_language(truth: Path | None) -> str | None:
    project = _project_of(truth)
    return (_rasa_config(project).get("language") or None) if project else None


def project_data(truth: Path) -> Path | None:
    project = _project_of(truth)
    return project / DATA if project and (project / DATA).is_dir() else None


def training_half(truth: Path) -> Path | None:
    """The other file of a split, if `truth` is its test half."""
    half = truth.with_name(f"training_data{truth.suffix}") if truth.stem == "test_data" else None
    return half if half and half.is_file() else None


def with_project_model(flags: RunOptions, mode: Mode | None = None) -> RunOptions:
    """In a Rasa project: its newest model, unless flags or config files choose one."""
    project = _project_of(flags.truth)
    return _with_model(flags, project, mode) if project else flags


def require_meant_model(options: RunOptions) -> None:
    """For before a gate is checked."""
    if options.baseline_stands_in:
        raise InputError(
            "This Rasa project has no trained model, so a gate would judge the built-in baseline and not your"
            " bot. Run `rasa train`, name a model with --model, or ask for the baseline with"
            " --nlu-engine local."
        )


def _with_model(flags: RunOptions, project: Path, mode: Mode | None) -> RunOptions:
    layers = layered(flags)
    options, mode = layers.options, mode or layers.options.mode_in_force
    archive = newest_file(project / MODELS, "*.tar.gz")
    if options.nlu_engine == "rasa" and not options.model and "rasa" not in layers.named_engines("nlu"):
        return replace(flags, nlu_engine="rasa", model=archive)
    if options.chooses_nlu or mode is Mode.ASR:
        return flags
    if mode is Mode.CHAT:
        return replace(flags, model=archive)
    # A saved dialogue baseline has no NLU, so it would leave a test of the texts unchecked.
    saved = "*.mtt-model" if mode.uses_nlu else None if flags.e2e else "*.mtt-dialogue"
    if model := archive or (newest_file(project / MODELS, saved) if saved else None):
        return replace(flags, model=model)
    return replace(flags, baseline_stands_in=bool(_rasa_config(project)) or None)


def _project_of(truth: Path | None) -> Path | None:
    return None if truth is None or _is_mix_project(truth) else find_rasa_project(truth)


def _is_mix_project(truth: Path) -> bool:
    """It brings its own training data."""
    suffixes = {".zip", *(suffix for each in FORMATS if each.has_excluded for suffix in each.suffixes)}
    return truth.suffix.lower() in suffixes or (truth.parent / "project.trsx").is_file()


def _rasa_config(folder: Path) -> dict[str, str]:
    """Those of Rasa's keys that it has. The baseline's own config, which names an `engine`, has none."""
    path = folder / RASA_CONFIG
    if not path.is_file():
        return {}
    try:
        keys = fields(compose_yaml(read_text(path).text, path), path)
    except InputError:
        # A broken config must not turn a Rasa project into a plain folder, where a gate takes any engine.
        return {"pipeline": ""}
    return {} if "engine" in keys else {key: scalar(keys[key]).strip() for key in _CONFIG_KEYS if key in keys}


def with_rasa_defaults(flags: RunOptions) -> RunOptions:
    """Where neither flags nor config files choose one: the newest model, else the baseline on `data/`."""
    truth = flags.truth or DATA
    if not truth.exists():
        raise InputError("no such file or folder. Name the test data with --nlu.", truth)
    flags = _with_model(
        replace(flags, truth=truth, mode=Mode.NLU), find_rasa_project(truth) or Path(), Mode.NLU
    )
    layers = layered(flags)
    options = layers.options
    learns = options.nlu_engine in (None, "local") and "local" not in layers.named_engines("nlu")
    if not learns or options.train or options.model or _is_mix_project(truth):
        return flags
    train = training_half(truth) or project_data(truth) or DATA
    return replace(flags, train=train) if train.exists() else flags


def stories_for_core() -> Path:
    """`rasa test core` takes the training stories. Test stories tell more, so they come first."""
    try:
        return find_test_stories(Path())
    except InputError:
        if holds_stories(DATA):
            return DATA
        raise


def with_story_defaults(flags: RunOptions) -> RunOptions:
    """The project's test stories, and its newest model unless an engine is chosen."""
    truth = flags.truth or find_test_stories(Path())
    if not truth.exists():
        raise InputError("no such file or folder. Name the test stories with --stories.", truth)
    flags = replace(flags, truth=truth, mode=Mode.STORIES)
    return _with_model(flags, find_rasa_project(truth) or Path(), Mode.STORIES)
