"""Keeps trained models, each under a hash of everything that decides it."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, fields, replace
from pathlib import Path

from mtt_tui.config.folders import cache_folder
from mtt_tui.engines.base import Progress, no_progress
from mtt_tui.engines.local_nlu.config import ALGORITHM_VERSION, SUFFIX, TrainingSettings
from mtt_tui.engines.local_nlu.model import NluModel
from mtt_tui.engines.local_nlu.model_file import PackedModel, load_model, pack_model, sample_json
from mtt_tui.engines.local_nlu.training import train_model, usable_samples
from mtt_tui.formats.files import write_atomically
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError
from mtt_tui.version import __version__

MODELS_KEPT = 50
_HALF = ".half"


def cached_model(
    dataset: Dataset, settings: TrainingSettings, progress: Progress = no_progress
) -> PackedModel:
    """The model for this data, trained only if the cache has no sound copy."""
    path = cache_folder() / "nlu" / f"{_key(dataset, settings)}{SUFFIX}"
    with suppress(InputError):
        packed = load_model(path, progress)
        with suppress(OSError):
            path.touch()
        return packed
    links = []

    def earlier(inputs: Iterable[object]) -> NluModel | None:
        links.append(link := _half_link(inputs))
        return _behind(link, progress)

    packed = pack_model(train_model(dataset, settings, progress, earlier))
    # Without a cache the next run is slower, and that is all.
    with suppress(OSError, InputError):
        write_atomically(path, packed.content)
        for link in links:
            link.unlink(missing_ok=True)
            link.symlink_to(path.name)
        _drop_least_used(path.parent)
    return packed


def with_same_half(inputs: Iterable[object]) -> NluModel | None:
    """An `Earlier` that only reads the cache."""
    return _behind(_half_link(inputs), no_progress)


def _half_link(inputs: Iterable[object]) -> Path:
    """It leads to the last model that had that half."""
    key = hashlib.sha256(ascii([__version__, ALGORITHM_VERSION, *inputs]).encode()).hexdigest()
    return cache_folder() / "nlu" / f"{key}{_HALF}"


def _behind(link: Path, progress: Progress) -> NluModel | None:
    with suppress(InputError):
        return load_model(link, progress).model
    return None


def _key(dataset: Dataset, settings: TrainingSettings) -> str:
    inputs = [
        __version__,
        ALGORITHM_VERSION,
        asdict(replace(settings, language=settings.language_for(dataset))),
        dataset.format,
        [dict(getattr(dataset.lexicon, field.name)) for field in fields(dataset.lexicon)],
        [sample_json(sample) for sample in usable_samples(dataset)],
    ]
    return hashlib.sha256(json.dumps(inputs, default=dict).encode("ascii")).hexdigest()


def _drop_least_used(folder: Path) -> None:
    models = sorted(folder.glob(f"*{SUFFIX}"), key=lambda path: path.stat().st_mtime)
    for path in models[:-MODELS_KEPT]:
        path.unlink(missing_ok=True)
    for link in folder.glob(f"*{_HALF}"):
        if not link.exists():
            link.unlink(missing_ok=True)
