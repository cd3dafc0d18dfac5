"""What `mtt test` takes from the layout of a Rasa project: `data/` and `models/`."""

from dataclasses import replace
from pathlib import Path

from mtt_tui.config.folders import newest_file
from mtt_tui.config.layers import layered
from mtt_tui.config.options import RunOptions
from mtt_tui.formats.rasa.project import find_test_stories
from mtt_tui.formats.registry import FORMATS
from mtt_tui.formats.stories import holds_stories
from mtt_tui.model.answers import Mode
from mtt_tui.model.errors import InputError

DATA = Path("data")
MODELS = Path("models")


def with_rasa_defaults(flags: RunOptions) -> RunOptions:
    """Where neither flags nor config files choose one: the newest model, else the baseline on `data/`."""
    truth = flags.truth or DATA
    if not truth.exists():
        raise InputError("no such file or folder. Name the test data with --nlu.", truth)
    flags = replace(flags, truth=truth, mode=Mode.NLU)
    layers = layered(flags)
    options = layers.options
    if not options.chooses_nlu:
        model = newest_file(MODELS, "*.tar.gz") or newest_file(MODELS, "*.mtt-model")
        return replace(flags, model=model) if model else _with_training(flags, truth)
    if options.train or options.model or options.nlu_engine in layers.named_engines("nlu"):
        return flags
    if options.nlu_engine == "rasa":
        return replace(flags, nlu_engine="rasa", model=newest_file(MODELS, "*.tar.gz"))
    return _with_training(flags, truth) if options.nlu_engine == "local" else flags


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
    layers = layered(flags)
    options = layers.options
    if options.nlu_engine == "rasa" and not options.model and "rasa" not in layers.named_engines("nlu"):
        return replace(flags, nlu_engine="rasa", model=newest_file(MODELS, "*.tar.gz"))
    if options.chooses_nlu:
        return flags
    # A saved baseline has no NLU, so it would leave a test of the texts unchecked.
    baseline = None if flags.e2e else newest_file(MODELS, "*.mtt-dialogue")
    return replace(flags, model=newest_file(MODELS, "*.tar.gz") or baseline)


def _with_training(flags: RunOptions, truth: Path) -> RunOptions:
    """A Mix project brings its own training data."""
    suffixes = {".zip", *(suffix for each in FORMATS if each.has_excluded for suffix in each.suffixes)}
    is_project = truth.suffix.lower() in suffixes or (truth.parent / "project.trsx").is_file()
    return replace(flags, train=DATA) if DATA.is_dir() and not is_project else flags
