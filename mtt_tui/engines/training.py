"""Trains a pipeline and asks its model: what one fold or comparison cell needs, in any thread or process."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from mtt_tui.engines.base import EngineInfo, Progress, no_progress
from mtt_tui.engines.pipelines import Pipeline, RasaAccess, require_trainable
from mtt_tui.engines.rasa.warm import Job, WarmTrainer
from mtt_tui.model.answers import NoAnswer, Prediction
from mtt_tui.model.dataset import Bot, Dataset
from mtt_tui.version import __version__

T = TypeVar("T")

_TEXTS_PER_REPORT = 200
_RASA = WarmTrainer()


@dataclass(frozen=True, slots=True)
class Trained:
    info: EngineInfo
    answers: list[Prediction | NoAnswer]
    """One for each text, in order."""


def train_and_ask(
    pipeline: Pipeline,
    training: Dataset,
    texts: Sequence[str],
    access: RasaAccess,
    progress: Progress = no_progress,
) -> Trained:
    """Blocks. A failed training raises `MttError`; an exception raised by `progress` stops the work.

    A server named by URL holds one model at a time, so only one process may train on it.
    """
    require_trainable([pipeline], access)
    if pipeline.kind == "local":
        return _with_baseline(pipeline, training, texts, progress)
    from mtt_tui.engines.rasa.nlu_training import train_then_parse

    info, answers = with_rasa(
        access, lambda trainer: train_then_parse(trainer, pipeline, training, texts), progress
    )
    return Trained(info, answers)


def train_core(
    pipeline: Pipeline, bot: Bot, access: RasaAccess, augmentation: int | None, progress: Progress
) -> tuple[bytes, EngineInfo]:
    """The content of a dialogue model's file. Blocks."""
    if pipeline.kind == "rasa":
        from mtt_tui.engines.rasa.training_core import train_policies

        require_trainable([pipeline], access)
        return with_rasa(
            access, lambda trainer: train_policies(trainer, pipeline, bot, augmentation), progress
        )
    from mtt_tui.engines.local_dialogue.model import train_dialogue
    from mtt_tui.engines.local_dialogue.model_file import save_dialogue_model

    progress("Training the dialogue model", None)
    content = save_dialogue_model(train_dialogue(bot, pipeline.dialogue_settings()))
    return content, EngineInfo(f"the built-in baseline, config {pipeline.name}", None, __version__)


def with_rasa(access: RasaAccess, job: Job[T], progress: Progress) -> T:
    """Does `job` in this process's Rasa, which stays up until `release`."""
    return _RASA.run(access, job, progress)


def release() -> list[str]:
    """Stops this process's private Rasa, or gives a server its model back. Returns warnings to show."""
    return _RASA.release()


def _with_baseline(
    pipeline: Pipeline, training: Dataset, texts: Sequence[str], progress: Progress
) -> Trained:
    from mtt_tui.engines.local_nlu.model_file import model_digest
    from mtt_tui.engines.local_nlu.training import train_model

    # Not through the cache: each fold's model is used once, and would push out those that are used again.
    model = train_model(training, pipeline.local_settings(), progress)
    answers: list[Prediction | NoAnswer] = []
    for done, text in enumerate(texts):
        if done % _TEXTS_PER_REPORT == 0:
            progress("Asking the model", done / len(texts))
        answers.append(model.predict(text))
    label = f"{model.title}, config {pipeline.name}"
    return Trained(EngineInfo(label, model_digest(model)[:12], __version__, model.notes), answers)
