"""Opening a draft for its review, with what its project knows."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mtt_tui.config.layers import layered
from mtt_tui.config.options import RunOptions
from mtt_tui.config.resolve import default_training
from mtt_tui.formats.audio.folder import default_audio_folder
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.reading import read_as
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError
from mtt_tui.text.language import language_code
from mtt_tui.triage.review import DraftWorkspace


class OpenDraft(NamedTuple):
    review: DraftWorkspace
    samples: tuple[Case, ...]
    """The training data, whose names the editor offers."""
    audio: Path
    channel: int | None
    language: str


def open_draft(flags: RunOptions) -> OpenDraft:
    options = layered(flags).options
    assert options.truth
    samples: tuple[Case, ...] = ()
    with read_as(options):
        review = DraftWorkspace(options.truth)
        if not review.rows:
            raise InputError("no row of this file waits for review.", options.truth)
        with suppress(InputError):
            train = options.train or default_training(Dataset(options.truth, "tsv", ()))
            samples = load_dataset(train).cases if train else ()
    audio = options.audio or default_audio_folder(options.truth, (row.audio for row in review.rows))
    return OpenDraft(review, samples, audio, options.channel, language_code(options.language))
